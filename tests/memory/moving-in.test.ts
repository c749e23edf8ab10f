import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { statSync, utimesSync } from "node:fs";
import { GITHUB_TOKEN } from "../support/lessons.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const dump = async (box) => Bun.JSONL.parse((await box.run(["memory", "export"])).stdout);
const filesIn = (cwd, glob = "**") => [...new Bun.Glob(glob).scanSync({ cwd, absolute: true })].sort();

test("a Zikaron store comes in with its states, links and corpora, and is left as it was", async () => {
  await using box = new Sandbox({ model: false });
  const store = box.path(".zikaron");
  await new Bun.Archive(await Bun.file(`${ROOT}/tests/fixtures/zikaron-store.tar.gz`).bytes()).extract(store);
  {
    using corpus = new Database(filesIn(store, "knowledge/*.db")[0]);
    corpus.query("UPDATE meta SET value = ? WHERE key = 'root_path'").run(box.path("docs"));
  }
  for (const file of ["a/b/guide.md", "a/b/notes.txt", "top.txt", "drafts/deep/x.md"])
    box.write(`docs/${file}`, "wombat");
  const asItIs = () =>
    Promise.all(
      filesIn(store).map(async (path) => [path, statSync(path).mtimeMs, Bun.hash(await Bun.file(path).bytes())]),
    );
  const before = await asItIs();

  expect(await box.json(["memory", "import", ".zikaron"])).toMatchObject({
    added: 6,
    knowledge_bases: ["handbook"],
    redacted: [expect.any(String)],
  });
  const records = await dump(box);
  const gistOf = (id) => records.find((record) => record.id === id)?.gist;
  expect(records.map(({ gist, tier, state, superseded_by }) => [gist, tier, state, gistOf(superseded_by)])).toEqual([
    [
      "Integration tests hang when the Postgres container is down.",
      "journal",
      "superseded",
      "Integration tests hang without Postgres.",
    ],
    ["Integration tests hang without Postgres.", "long_term", "live", undefined],
    ["Use npm to install.", "journal", "superseded", "Use pnpm 9 to install, même à Paris."],
    ["Use pnpm 9 to install, même à Paris.", "journal", "live", undefined],
    ["The cache is broken this week.", "journal", "retired", undefined],
    ["Staging database address.", "journal", "live", undefined],
  ]);
  expect(records[3]).toMatchObject({
    content: "pnpm install\nNever npm.",
    created_at: expect.stringMatching(/^2027-01-02T/),
  });
  expect(records[5].content).toBe("postgres://shop:[password in a URL]@staging/shop");
  const { results } = await box.json(["knowledge", "search", "wombat"]);
  expect(results.map(({ file }) => file).sort()).toEqual(["docs/a/b/guide.md", "docs/a/b/notes.txt"]);

  await box.json(["memory", "fetch", records[3].id]);
  await box.json(["memory", "amend", records[3].id, "--content", "Changed here."]);
  const amended = await dump(box);
  for (const source of [".", ".zikaron/memory.db"]) {
    expect(await box.json(["memory", "import", source])).toMatchObject({
      added: 0,
      updated: 0,
      unchanged: 6,
      knowledge_bases: [],
    });
  }
  expect([await dump(box), await asItIs()]).toEqual([amended, before]);
  box.write("other.db", "not a database, whatever its name");
  expect(await box.run(["memory", "import", "other.db"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be read as Zikaron's"),
  });
});

test("Claude Code's memory folder comes in a note at a time, and again only for what changed", async () => {
  await using box = new Sandbox({ model: false });
  const write = (name, text) => box.write(`../memory/${name}`, text);
  const note = (body) =>
    `\ufeff---\r\nname: db\r\ndescription: Tests: they need a real database, see #42\r\ntype: feedback\r\n---\r\n\r\n${body}\r\n`;
  write("feedback_db.md", note("Never mock it.\r\n\r\n## Why\r\nIt hid a bug."));
  write(
    "MEMORY.md",
    `# Memory\n\n- [Database](feedback_db.md) — no mocks\n\n## Build\n- Use make, not npm. It is faster.\n\`\`\`sh\n# not a heading\n\`\`\`\n\n## Deploys use the token kept in the vault\n${GITHUB_TOKEN}\n`,
  );
  const bringIn = () => box.json(["memory", "import", "../memory"]);
  expect(await box.json(["memory", "import", "../memory/MEMORY.md"])).toMatchObject({
    added: 2,
    redacted: ["MEMORY.md#Deploys use the token kept in the vault"],
  });
  expect(await bringIn()).toMatchObject({ added: 1, left_out: ["MEMORY.md: the agent loads it already"] });
  expect((await dump(box)).map(({ gist, content }) => [gist, content])).toEqual([
    ["Build: Use make, not npm.", "- Use make, not npm. It is faster.\n```sh\n# not a heading\n```"],
    ["Deploys use the token kept in the vault", "[GitHub token]"],
    ["Tests: they need a real database, see #42", "Never mock it.\n\n## Why\nIt hid a bug."],
  ]);
  utimesSync(box.path("../memory/feedback_db.md"), new Date(), new Date(Date.now() + 5000));
  expect(await bringIn()).toMatchObject({ added: 0, updated: 0, unchanged: 1 });
  const { id } = (await dump(box))[2];
  await box.json(["memory", "pin", id]);
  await box.json(["memory", "fetch", id]);
  await box.json(["memory", "retire", id]);
  write("feedback_db.md", note("Mock nothing."));
  expect(await bringIn()).toMatchObject({ added: 0, updated: 1, unchanged: 0 });
  expect((await dump(box))[2]).toMatchObject({ content: "Mock nothing.", pinned: true, state: "retired" });
  write("feedback_db.md", note("Never mock it.\r\n\r\n## Why\r\nIt hid a bug."));
  write("rules.md", "# Our house rules\n## Never push to main\n## Links\n- [Runbook](run.md): drain first\n");
  expect(await bringIn()).toMatchObject({ added: 2, updated: 1, unchanged: 0 });
});
