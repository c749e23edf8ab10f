import { expect, test } from "bun:test";
import { CURRENCY, DATABASE, DEPLOY, GITHUB_TOKEN, LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { Sandbox } from "../support/sandbox.ts";

const exported = async (box) => (await box.run(["memory", "export"])).stdout;
const line = (record) => JSON.stringify(record);

test("an export imports to the very same export, and a second import adds nothing", async () => {
  await using source = new Sandbox({ model: false });
  await source.import([{ ...DATABASE, superseded_by: "deploy" }, DEPLOY]);
  const id = await source.remember("Controls \x1b and \u2028 and 中文", "First\r\nline\0");
  await source.json(["memory", "amend", id, "--content", "Second"]);
  await source.json(["memory", "retire", id, "--reason", "Over."]);
  await source.json(["memory", "export", "out.jsonl"]);

  await using target = new Sandbox({ model: false });
  expect(await target.json(["memory", "import", source.path("out.jsonl")])).toMatchObject({ added: 3 });
  expect(await exported(target)).toBe(source.read("out.jsonl"));
  expect(await target.json(["memory", "import", source.path("out.jsonl")])).toMatchObject({
    added: 0,
    updated: 0,
    unchanged: 3,
  });
  expect((await source.run(["memory", "export", "out.jsonl"])).stderr).toContain("--force");
  expect((await source.run(["memory", "export", ".git/rutter/memory.db", "--force"])).stderr).toContain("own state");
});

test("import returns with everything searchable by meaning", async () => {
  await using box = new Sandbox();
  expect(await box.import(LESSONS)).toMatchObject({ added: 3, text_only: null });
  expect(await box.json(["service", "start"])).toMatchObject({ backlog: 0 });
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
});

test("changes on both sides are all kept, and an old file undoes none", async () => {
  await using here = new Sandbox({ model: false });
  await using there = new Sandbox({ model: false });
  await here.import([DATABASE]);
  await there.json(["memory", "import", "-"], { stdin: await exported(here) });
  const [{ id }] = await here.search("postgres");
  for (const [box, content] of [
    [here, "Here."],
    [there, "There."],
  ]) {
    await box.json(["memory", "fetch", id]);
    await box.json(["memory", "amend", id, "--content", content]);
  }
  expect(await here.json(["memory", "import", "-"], { stdin: await exported(there) })).toMatchObject({ updated: 1 });
  expect(await here.import([DATABASE])).toMatchObject({ unchanged: 1 });
  expect((await here.json(["memory", "history", id])).versions.map(({ content }) => content)).toEqual([
    DATABASE.content,
    "Here.",
    "There.",
  ]);
});

test("an older change from elsewhere joins the history, and revives nothing", async () => {
  await using box = new Sandbox({ model: false });
  await box.import([{ ...DATABASE, id: "abcd1234", state: "retired", updated_at: "2026-06-01" }]);
  const older = [{ ...DATABASE, id: "abcd1234", content: "Older.", updated_at: "2026-05-01" }];
  expect([await box.import(older), await box.import(older)]).toMatchObject([{ updated: 1 }, { unchanged: 1 }]);
  const { versions } = await box.json(["memory", "history", "abcd1234"]);
  expect(versions.map(({ state }) => state)).toEqual(["retired", "live", "retired"]);
});

test("a file as people save it reads like a clean one", async () => {
  await using box = new Sandbox({ model: false });
  const rows = [
    "# notes",
    line({ Key: 7, GIST: DATABASE.gist, Content: "x", supersededBy: 8, tags: ["a"] }),
    "",
    " ",
    `  ${line({ key: "8", gist: DEPLOY.gist, content: "y", superseded_by: null })}`,
  ];
  box.write("notes.jsonl", `\ufeff${rows.join("\r\n")}`);
  expect(await box.json(["memory", "import", "notes.jsonl"])).toMatchObject({ added: 2, ignored_fields: ["tags"] });
  expect((await box.json(["memory", "list"])).results).toMatchObject([{ key: "8", gist: DEPLOY.gist }]);
});

const chain = Array.from({ length: 34 }, (_, at) =>
  line({ key: at, gist: `Step ${at}`, content: "x", superseded_by: at < 33 ? at + 1 : null }),
);

test.each([
  ["broken JSON", `{"gist": "${GITHUB_TOKEN}`, "line 2: This is not JSON"],
  ["a missing field", line({ gist: "x" }), "line 2: content is required"],
  ["a credential", line({ gist: "x", content: GITHUB_TOKEN }), "line 2: The content holds a credential (GitHub token)"],
  ["a credential in history", line({ ...DEPLOY, history: [{ gist: "x", content: GITHUB_TOKEN }] }), "credential"],
  ["a dangling link", line({ ...DEPLOY, superseded_by: "nobody" }), '"nobody"'],
  [
    "a cycle",
    [line({ ...DEPLOY, superseded_by: "currency" }), line({ ...CURRENCY, superseded_by: "deploy" })].join("\n"),
    "cycle",
  ],
  ["a long chain", chain.join("\n"), "over 32"],
  ["an ambiguous date", line({ ...DEPLOY, created_at: "01/02/2026" }), "ISO 8601"],
])("%s stops the whole import, and is named", async (_, bad, message) => {
  await using box = new Sandbox({ model: false });
  const { code, stderr } = await box.run(["memory", "import", "-"], { stdin: `${line(DATABASE)}\n${bad}` });
  expect([code, stderr.includes(GITHUB_TOKEN), await exported(box)]).toEqual([1, false, ""]);
  expect(stderr).toContain(message);
});

test("another encoding is named", async () => {
  await using box = new Sandbox({ model: false });
  box.write("notes.jsonl", Buffer.from(`\ufeff${line(DATABASE)}`, "utf16le"));
  expect((await box.run(["memory", "import", "notes.jsonl"])).stderr).toContain("not UTF-8");
});
