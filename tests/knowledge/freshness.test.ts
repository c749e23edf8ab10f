import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { tryLock } from "../../src/core/store/lock.ts";
import { vectorLockPath } from "../../src/features/knowledge/indexer-link.ts";
import { CorpusBox } from "../support/corpus.ts";
import { canMount, DISKS, UNSHARE } from "../support/disks.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY, until } from "../support/sandbox.ts";

const indexPath = (box) => `${box.state}/knowledge/index.db`;

function countIn(box, table) {
  using db = new Database(indexPath(box), { readonly: true });
  db.run("PRAGMA busy_timeout = 5000");
  return db.query(`SELECT count(*) FROM ${table}`).values()[0][0];
}

const notes = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${at % 9}/n${at}.md`, `# Note ${at}\n\nAbout topic${at}.`]),
  );

test("after any run of writes, moves and deletes, the very next search is true to the files", async () => {
  await using box = await CorpusBox.with({ "keep.md": "Nothing." });
  await using mcp = await box.mcp();
  const random = seeded(SEED);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const files = new Map();
  for (let step = 0; step < 120; step++) {
    const path = pick(["a.md", "b.md", "x/c.md", "x/y/d.md", "z/e.md"]);
    const action = pick(["write", "write", "write", "replace", "delete", "clear", "none"]);
    const text = `wombat ${1000 + step}`;
    if (action === "write") box.write(`docs/${path}`, text);
    if (action === "replace") renameSync(box.write("next.tmp", text), box.write(`docs/${path}`, ""));
    if (action === "write" || action === "replace") files.set(path, text);
    if (action === "delete" && files.delete(path)) rmSync(box.path(`docs/${path}`));
    if (action === "clear") {
      rmSync(box.path("docs/x"), { recursive: true, force: true });
      for (const inside of ["x/c.md", "x/y/d.md"]) files.delete(inside);
    }
    const answer = (await mcp.call("knowledge_search", { query: "wombat", limit: 10 })).text;
    const quoted = [...answer.matchAll(/docs\/(\S+):1 \[docs\]\n```\n(wombat \d+)/g)].map(([, name, line]) => [
      name,
      line,
    ]);
    expect(new Map(quoted)).toEqual(files);
  }
});

test("an edit that keeps the size and the modified time is seen, with or without the service", async () => {
  await using box = await CorpusBox.with({ "a.md": "The animal is a wombat." });
  for (const word of ["numbat", "quokka"]) {
    const { atime, mtime } = statSync(box.path("docs/a.md"));
    utimesSync(box.write("docs/a.md", `The animal is a ${word}.`), atime, mtime);
    if (word === "quokka") await box.json(["service", "stop"]);
    expect(await box.find(word)).toMatchObject([{ snippet: `The animal is a ${word}.`, stale: false }]);
  }
});

test("only changed chunks are embedded again", async () => {
  const sections = Array.from({ length: 12 }, (_, at) => `## Part ${at}\n\nText of part ${at}.\n`);
  await using box = await CorpusBox.with({ "a.md": `# Book\n\n${sections.join("\n")}` });
  expect(countIn(box, "vector")).toBe(12);
  rmSync(box.path("docs/a.md"));
  box.write("docs/moved/b.md", `# Book\n\n${sections.with(5, "## Part 5\n\nNow\nit is\nlonger.\n").join("\n")}`);
  await box.json(["knowledge", "refresh", "--wait", "--full"]);
  expect([countIn(box, "vector"), countIn(box, "chunk")]).toEqual([13, 12]);
  expect((await box.find("Text of part 6."))[0]).toMatchObject({ path: "moved/b.md", start_line: 29 });
});

test("each worktree is answered from its own files, and they share what is the same", async () => {
  await using box = await CorpusBox.with({ "same.md": "Shared.", "a.md": "wombat on main", "gone.md": "wombat too" });
  box.git("add", ".");
  box.git("commit", "-qm", "Docs");
  box.git("worktree", "add", "-q", "../other");
  const other = { cwd: box.path("../other") };
  box.writeAll({ "a.md": "\n\nwombat on the branch", "new.md": "wombat anew" }, "../other/docs");
  rmSync(box.path("../other/docs/gone.md"));
  for (let round = 0; round < 2; round++) {
    expect(await box.holding("wombat", other)).toEqual(["a.md", "new.md"]);
    expect(await box.holding("wombat")).toEqual(["a.md", "gone.md"]);
  }
  expect((await box.find("wombat branch", other))[0]).toMatchObject({ file: "docs/a.md", start_line: 3 });
  expect(countIn(box, "document")).toBe(5);
  box.git("worktree", "remove", "--force", "../other");
  await box.json(["knowledge", "refresh"]);
  await until(() => countIn(box, "document") === 3, "the deleted worktree's text is dropped");
});

test("a build answers from text before it has vectors, and ends whole however often it is killed", async () => {
  await using box = new CorpusBox();
  box.writeAll(notes(1000));
  const killAll = () => {
    for (const pid of box.processes("indexer")) Bun.spawnSync(["kill", "-9", String(pid)]);
  };
  // No vector is made while the test holds this.
  mkdirSync(dirname(indexPath(box)), { recursive: true });
  using vectorLock = tryLock(vectorLockPath({ dir: dirname(indexPath(box)) }));
  const adding = box.run(["knowledge", "add", "docs", "--path", "docs", "--description", "Notes"]);
  await until(() => {
    const isAdded = Bun.peek.status(adding) !== "pending";
    killAll();
    return isAdded;
  }, "the corpus is added");
  await until(async () => (await box.status()).files_remaining === 0, "the text is read");
  expect(await box.json(["knowledge", "search", "topic777"])).toMatchObject({
    results: expect.arrayContaining([expect.objectContaining({ path: "3/n777.md" })]),
    knowledge_bases: [{ state: "indexing", files_remaining: 0 }],
  });

  await using waiting = Bun.spawn([BINARY, "knowledge", "refresh", "--wait"], {
    cwd: box.repo,
    env: box.env,
    stderr: Bun.file(box.write("../progress", "")),
  });
  await until(() => /Embedding \[-+\] 0%/.test(box.read("../progress")), "it shows its progress");
  vectorLock[Symbol.dispose]();
  await until(() => countIn(box, "vector") > 0, "vectors are being made");
  killAll();
  expect(await waiting.exited).toBe(0);
  expect(await box.status()).toMatchObject({
    state: "ok",
    files_indexed: 1000,
    chunks: 1000,
    chunks_without_vectors: 0,
  });
  expect([countIn(box, "vector"), countIn(box, "passage")]).toEqual([1000, 1000]);
});

test("a build's lock names the indexer that holds it, and cannot be forced", async () => {
  // The model's download never ends, and so neither does the build.
  const drip = (stream) => Bun.sleep(200).then(() => stream.enqueue(new Uint8Array(1)));
  const fetch = () => new Response(new ReadableStream({ pull: drip }));
  using hub = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  await using box = new CorpusBox({ model: false, env: { HF_HUB_OFFLINE: "", HF_ENDPOINT: hub.url.origin } });
  box.writeAll(notes(3));
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Notes"]);
  const lock = await until(async () => (await box.status()).lock, "the indexer holds its lock");
  expect(box.processes("indexer")).toContain(lock.pid);
  expect(await box.run(["knowledge", "refresh", "docs", "--force-unlock"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Process ${lock.pid} is building it`),
  });
});

test("a corpus removed in the middle of its build leaves nothing behind", async () => {
  await using box = new CorpusBox();
  box.writeAll(notes(4000));
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Notes"]);
  await box.json(["knowledge", "remove", "docs", "--yes"]);
  await until(() => box.processes("indexer").length === 0, "the indexer has ended");
  expect(["view", "file", "passage", "waiting"].map((table) => countIn(box, table))).toEqual([0, 0, 0, 0]);
});

test.each([
  ["deleted", (box) => rmSync(`${box.state}/knowledge`, { recursive: true })],
  ["damaged", (box) => writeFileSync(indexPath(box), "not a database ".repeat(1000))],
])("a %s index is built again, and the definition is kept", async (_, spoil) => {
  await using box = await CorpusBox.with({ "a.md": "wombat" });
  await until(() => box.processes("indexer").length === 0, "the indexer has ended");
  spoil(box);
  expect(await box.holding("wombat")).toEqual(["a.md"]);
});

test("with no model a build finishes by words alone, and says why", async () => {
  await using box = await CorpusBox.with({ "a.md": "wombat" }, { model: false });
  expect(await box.status()).toMatchObject({ state: "ok", chunks_without_vectors: 1, text_only: expect.any(String) });
  expect(await box.json(["knowledge", "search", "wombats"])).toMatchObject({
    results: [{ path: "a.md" }],
    ranked_by: "text",
  });
});

test.skipIf(!canMount)("with read-only state a search still answers, and says what has changed", async () => {
  await using box = await CorpusBox.with(
    { "a.md": "wombat one", "b.md": "wombat two", "c.md": "wombat three" },
    { model: false },
  );
  await until(() => box.processes().length === 0, "the indexer has ended");
  box.write("docs/a.md", "wombat 111");
  rmSync(box.path("docs/c.md"));
  const { stdout } = await box.run(
    [...UNSHARE, DISKS["read-only"], "sh", BINARY, "knowledge", "search", "--json", "wombat"],
    {
      binary: "unshare",
      env: { STATE: box.state },
    },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    results: [
      { path: "a.md", stale: true },
      { path: "b.md", stale: false },
    ],
    knowledge_bases: [{ state: "reindex_required", files_remaining: 2, problem: expect.stringContaining("read-only") }],
  });
});

test("a build that is shared among processes gives what one process does", async () => {
  const source = (file) =>
    Array.from({ length: 300 }, (_, at) => `def task_${file}_${at}(value):\n    return value + ${at}\n`).join("\n");
  const files = Object.fromEntries(Array.from({ length: 70 }, (_, at) => [`m${at}.py`, source(at)]));
  await using box = await CorpusBox.with({ ...files, "z.txt": "a\0b" }, { model: false });
  expect(await box.status()).toMatchObject({ files_indexed: 70, chunks: 21_000, skipped: { binary: 1 } });
  for (const file of [0, 33, 69])
    expect((await box.find(`task_${file}_7`))[0]).toMatchObject({
      path: `m${file}.py`,
      start_line: 22,
      heading: `task_${file}_7`,
    });
  await until(() => box.processes("indexer").length === 0, "the readers have ended");
});

test("a file that appears while the folder is watched meets every filter", async () => {
  await using box = new CorpusBox();
  box.write(".gitignore", "*.log\n");
  box.write(".gitattributes", "*.dat binary\n");
  box.writeAll({ "sub/a.md": "wombat" });
  await box.add("docs", "docs", "--exclude", "draft*");
  await box.json(["service", "start"]);
  for (const name of ["b.log", "c.dat", ".env", "draft.md", "[d].md"]) {
    expect(await box.holding("wombat")).toEqual(["sub/a.md"]);
    box.write(`docs/sub/${name}`, "wombat");
  }
  expect(await box.holding("wombat")).toEqual(["sub/[d].md", "sub/a.md"]);
});
