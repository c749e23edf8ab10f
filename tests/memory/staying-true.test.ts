// A memory must not pass for fresh, current or shown when it is not.
import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { fingerprint, Present } from "../../src/features/memory/anchors/fingerprint.ts";
import { startDashboard } from "../support/dashboard.ts";
import { idsIn, Sandbox } from "../support/sandbox.ts";

const FILLER = Array.from({ length: 60 }, (_, at) => `export const step${at} = run("task ${at}", ${at * 7});\n`).join(
  "",
);
const FILE = "src/retry.ts";
const source = (limit) => `export const retryLimit = ${limit};\n${FILLER}`;
const CHANGED = [{ path: FILE, state: "changed" }];

function project() {
  const box = new Sandbox({ model: false });
  const memory = (...args) => box.json(["memory", ...args]);
  function commit(text, date = "") {
    box.write(FILE, text);
    box.git("add", ".");
    box.env.GIT_COMMITTER_DATE = date;
    box.git("commit", "-qm", "Change");
  }
  return Object.assign(box, { memory, commit, marks: async (id) => (await memory("show", id)).stale });
}

/** Version 1 says 3, of a file that was not yet committed so. The file and version 2 say 77. */
async function amended() {
  const box = project();
  box.commit(source(1), "2020-01-01T00:00:00Z");
  box.write(FILE, source(3));
  const id = await box.remember(`retryLimit in ${FILE} is 3.`);
  box.write(FILE, source(77));
  await box.memory("amend", id, "--gist", `retryLimit in ${FILE} is 77.`);
  return Object.assign(box, { id });
}

describe.concurrent("an old text", () => {
  test("that is restored is judged by its own files, and keeps the pin", async () => {
    await using box = await amended();
    await box.memory("pin", box.id);
    expect(await box.memory("restore", box.id, "1")).toMatchObject({ version: 4, stale: CHANGED });
    expect(await box.memory("show", box.id)).toMatchObject({ pinned: true, stale: CHANGED });
    await box.memory("amend", box.id, "--command", "make retry");
    expect(await box.marks(box.id)).toEqual(CHANGED);
    box.write(FILE, source(3));
    expect(await box.marks(box.id)).toEqual([]);
    expect((await box.memory("restore", box.id, "2")).stale).toEqual(CHANGED);
  });

  test("that is imported brings what it was true of", async () => {
    await using box = await amended();
    await using other = project();
    other.commit(source(3));
    const stdin = (await box.run(["memory", "export"])).stdout;
    expect(await other.json(["memory", "import", "-"], { stdin })).toMatchObject({ added: 1, ignored_fields: [] });
    expect(await other.marks(box.id)).toEqual(CHANGED);
    expect((await other.run(["memory", "export"])).stdout).toBe(stdin);
    expect((await other.memory("restore", box.id, "1")).stale).toEqual([]);
  });

  test("whose anchors were not kept is judged by git's history, or else marked", async () => {
    await using box = await amended();
    using db = new Database(join(box.state, "memory.db"));
    db.run("DELETE FROM anchor WHERE holder != id");
    expect((await box.memory("restore", box.id, "1")).stale).toEqual(CHANGED);
    box.commit(source(77), "2022-01-01T00:00:00Z");
    box.commit(`${source(77)}unrelated();\n`);
    await box.import(
      ["2019", "2021", "2023"].map((key) => ({
        key,
        gist: `Mind retryLimit in ${FILE}.`,
        content: key,
        updated_at: `${key}-01-01`,
      })),
    );
    expect((await box.memory("review")).results.map(({ key }) => key)).toEqual(["2019", "2021", null]);
  });

  test("that was shared stays marked through a pin, a retirement and a restore", async () => {
    await using box = project();
    box.commit(source(3));
    await box.json(["init"]);
    box.write(".rutter/memories/a.md", `---\nid: abcd2345\n---\n# retryLimit in ${FILE} is 3.\n\nMore.\n`);
    expect(await box.marks("abcd2345")).toEqual([]);
    box.write(FILE, source(77));
    await box.memory("pin", "abcd2345");
    expect((await box.memory("fetch", "abcd2345")).records[0].stale).toEqual(CHANGED);
    await box.memory("retire", "abcd2345");
    expect((await box.memory("restore", "abcd2345", "1")).stale).toEqual(CHANGED);
  });

  test("whose shared blob git never had is judged by the commit that shared it, or in a shallow clone marked", async () => {
    await using box = project();
    box.write(".rutter/memories/a.md", `---\nchecked:\n  ${FILE}: "abcdef123456"\n---\n# retryLimit is 3.\n\nMore.\n`);
    box.commit(source(3));
    box.commit(source(77));
    box.git("clone", "-q", "--depth=1", `file://${box.repo}`, "../shallow");
    for (const cwd of [box.repo, box.path("../shallow")])
      expect((await box.json(["memory", "review"], { cwd })).results).toMatchObject([{ stale: CHANGED }]);
    box.write(FILE, source(3));
    expect((await box.memory("review")).results).toEqual([]);
  });
});

test.concurrent("status counts every stale memory, however old, and again after each change", async () => {
  await using box = project();
  const paths = Array.from({ length: 400 }, (_, at) => `src/f${at}.ts`);
  for (const path of paths) box.write(path, "const retryLimit = 3;\n");
  await box.import(paths.map((path, at) => ({ gist: `retryLimit ${at} is 3.`, content: "x", files: [path] })));
  const stale = async () => (await box.json(["status"])).needs.find(({ kind }) => kind === "stale")?.text;
  expect(await stale()).toBeUndefined();
  for (const path of paths.slice(0, 3)) box.write(path, "const retryLimit = 7;\n");
  expect([await stale(), await stale()]).toEqual(Array(2).fill("3 memories are about files that have changed."));
  const [first, second] = (await box.memory("review")).results;
  await box.memory("confirm", first.id);
  await box.memory("fetch", second.id);
  await box.memory("retire", second.id);
  expect(await stale()).toBe("1 memory is about files that have changed.");
});

describe("what a memory quotes or names", () => {
  const LINE = "const matched = header.split(',').some((tag) => tag === etag);";
  const USES = Array.from({ length: 8 }, (_, at) => `wait(retryLimit, delay${at});\n`).join("");
  const TEXT = `const retryLimit = 3;\n${USES}function matchETag(etag, header) {\n  return etag === header;\n}\n${FILLER}first();\n${LINE}\nlast(matched);\n`;
  const QUOTING = `\`matchETag\` is not used by \`${LINE}\``;
  const isMarked = (note, text) =>
    new Present(FILE, Buffer.from(text)).differsFrom(fingerprint(FILE, Buffer.from(TEXT), note));

  test.each([
    ["a quoted line is replaced by a call", QUOTING, TEXT.replace(LINE, "const matched = matchETag(etag, header);")],
    [
      "it moves into another function",
      `Mind this:\n\n    ${LINE}`,
      `function check() {\n${LINE}\n}\n${TEXT.replace(LINE, "check();")}`,
    ],
    ["an operator in a quotation changes", "It compares `tag === etag`.", TEXT.replace("tag === etag", "tag == etag")],
    ["a much used name gets another value", "retryLimit is three.", TEXT.replace("= 3;", "= 77;")],
    [
      "a short function's body changes",
      "matchETag ignores weak tags.",
      TEXT.replace("etag === header", "weak(etag) === header"),
    ],
    ["a name that was missing appears", "Nothing calls stripWeak.", TEXT.replace("first()", "stripWeak()")],
  ])("marks it when %s", (_, note, text) => expect(isMarked(note, text)).toBe(true));

  test.each([
    ["another line changes", TEXT.replace("task 7", "job seven").replace("delay3", "pause")],
    ["a line is added beside it", TEXT.replace(LINE, `log();\n${LINE}`)],
    ["it is wrapped", TEXT.replace("').some(", "')\n  .some(\n    ").replaceAll("'", '"')],
    ["lines are joined", TEXT.replace("{\n  return etag === header;\n}", "{ return etag === header }")],
    ["the file gains a BOM and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ])("leaves it unmarked when %s", (_, text) => expect(isMarked(`${QUOTING}. retryLimit is three.`, text)).toBe(false));

  test("is still watched by the keys that an earlier release stored", () => {
    const then = { ...fingerprint(FILE, Buffer.from(TEXT), ""), keys: [Bun.hash.xxHash32("retryLimit 3")] };
    const marks = [`${TEXT}more();`, TEXT.replace("= 3;", "= 77;")].map((text) =>
      new Present(FILE, Buffer.from(text)).differsFrom(then),
    );
    expect(marks).toEqual([false, true]);
  });
});

test.concurrent("a save in the dashboard or an editor is not overwritten by one who has not seen it", async () => {
  await using box = project();
  const id = await box.remember("A lesson.", "First.");
  await using server = await startDashboard(box);
  await server.call("memory_fetch", { ids: [id] });
  await server.call("memory_amend", { id, version: 1, content: "From the page." });
  await server.call("memory_history", { id });
  const refused = { code: 1, stderr: expect.stringContaining(`Conflict: ${id} has changed since you read it`) };
  for (const args of [
    ["amend", id, "--content", "Blind."],
    ["retire", id],
    ["restore", id, "1"],
  ])
    expect(await box.run(["memory", ...args])).toMatchObject(refused);
  await box.memory("history", id);
  expect(await box.run(["memory", "amend", id, "--content", "Blind."])).toMatchObject(refused);
  expect((await box.memory("restore", id, "1")).version).toBe(3);
  expect(await server.call("memory_restore", { id, version: 2, over: 2 })).toMatchObject({
    conflict: true,
    current: { content: "First." },
  });

  const { path } = await box.memory("share", id);
  box.write(path, box.read(path).replace("id:", "commands: make zoo\nid:"));
  expect(await box.run(["memory", "amend", id, "--command", "make"])).toMatchObject(refused);
});

test.concurrent("the pins that a session does not open with are named, when pinning and in lists", async () => {
  await using box = project();
  const gist = (at) => `Pin ${at} ${"is rather long-winded ".repeat(20)}`;
  await box.import(
    Array.from({ length: 7 }, (_, at) => ({
      gist: gist(at),
      content: "x",
      pinned: at > 0,
      updated_at: `202${at}-01-01`,
    })),
  );
  const ids = (await box.memory("list")).results.map(({ id }) => id);
  const { stdout } = await box.run(["memory", "pin", ids[6]]);
  const { context } = await box.hook({ hook_event_name: "SessionStart" });
  expect(idsIn(context)).toEqual(ids.slice(0, 4));
  expect(context).toContain("3 more: see `rutter memory list`, with --pinned.");
  expect(stdout).toContain("is pinned, but a session's start has no room for it.");
  expect(idsIn(stdout.split("\n")[1])).toEqual(ids.slice(4));
  await using mcp = await box.mcp();
  const lines = (await mcp.call("memory_list", { pinned: true })).text.split("\n");
  expect(idsIn(lines.filter((line) => line.includes("left out")).join())).toEqual(ids.slice(4));
  expect((await box.memory("show", ids[4])).left_out).toBe(true);
});

test.concurrent("export lines and shared files say their format, and a later one is refused", async () => {
  await using box = project();
  const id = await box.remember("A lesson.");
  const { path } = await box.memory("share", id);
  expect(box.read(path)).toStartWith("---\nformat: 1\n");
  await box.memory("pin", id);
  expect(box.read(path).match(/format:/g)).toHaveLength(1);
  expect(JSON.parse((await box.run(["memory", "export"])).stdout).format).toBe(1);

  const later = `\ufeff${box.read(path).replace("format: 1", "format: 2").replaceAll("\n", "\r\n")}`;
  box.write(path, later);
  expect((await box.run(["memory", "amend", id, "--content", "Private."])).stderr).toContain(
    `${path} is skipped. It has format 2, and this Rutter reads up to 1. Upgrade Rutter.`,
  );
  expect([(await box.run(["memory", "share", id])).code, box.read(path)]).toEqual([1, later]);

  const line = { gist: "Another.", content: "x" };
  await expect(box.import([line, { format: 2, body: [] }])).rejects.toThrow(/line 2: .*has format 2/);
  expect(await box.import([{ ...line, format: "markdown" }])).toMatchObject({ added: 1, ignored_fields: ["format"] });
});
