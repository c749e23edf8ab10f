import { expect, test } from "bun:test";
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { ErasedTexts, noteErased } from "../../src/core/erase/erased-texts.ts";
import { agree, claudeSession, codexRecords, jsonLines } from "../support/past.ts";
import { anyText, holds } from "../support/property.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const REASON = "We removed Redis because its failover lost queued invoices.";
const ERROR = "Error: ECONNRESET while flushing the ledger shard";
const TOKEN = ["ghp", "Zk3Qm9Tx7Lp2Vb8Nw4Rs6Yd1Hf5Jc0AaEeUu"].join("_");

function commit(box, message, ...files) {
  for (const file of files) box.write(file, message);
  box.git("add", ".");
  box.git("commit", "--quiet", "--allow-empty", "--message", message);
}

function project({ isAgreed = true } = {}) {
  const box = new Sandbox({ model: false });
  box.git("branch", "--move", "main");
  const noise = Array.from({ length: 300 }, (_, at) => `compiled module ${at}`);
  const steps = [
    { prompt: "Take the cache out of the invoice queue" },
    { reply: REASON },
    { edit: box.path("src/queue.ts") },
    { shell: "make check | cat", output: noise.toSpliced(150, 0, ERROR).join("\n") },
  ];
  claudeSession(box, "first", steps, { branch: "no-cache" });
  if (isAgreed) agree(box);
  return box;
}

const found = async (box, query, ...flags) => (await box.json(["knowledge", "search", ...flags, "--", query])).results;
const snippets = async (box, query) => (await found(box, query)).map(({ snippet }) => snippet);

/** In the state, and among the backups and whatever else Rutter keeps at home. */
const holding = ({ state, home }, text) =>
  [state, join(home, ".local"), join(home, ".cache")]
    .filter(existsSync)
    .flatMap((cwd) => [...new Bun.Glob("**").scanSync({ cwd, dot: true, absolute: true })])
    .filter((path) => !path.includes("/in-use/") && lstatSync(path, { throwIfNoEntry: false })?.isFile())
    .filter((path) => readFileSync(path, "latin1").toLowerCase().includes(text.toLowerCase()));

test("nothing is read before a yes, which no config and no added folder can give", async () => {
  await using box = project({ isAgreed: false });
  box.write("docs/a.md", "Nothing here.");
  box.write(".rutter/state/history/sessions.on", "");
  box.git("add", "--force", ".");
  expect(await found(box, "Redis failover")).toEqual([]);
  const added = await box.run(["knowledge", "add", "past-commits", "--path", "docs", "--description", "Docs"]);
  expect([added.code, holding(box, "failover")]).toEqual([1, []]);
  expect((await box.run(["knowledge", "show", "first"])).stderr).toContain("History is off");
  box.write(".rutter/config.toml", '[knowledge.past-sessions]\npath = "docs"\n');
  expect((await box.run(["knowledge", "search", "Redis"])).stderr).toContain("reserved for history");
});

test("a query that shares one word with the past gets it only when it asks there", async () => {
  await using box = project();
  box.write("docs/a.md", "Nothing here.");
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Docs"]);
  const query = "rotating kerberos keytabs for the queue";
  expect(await found(box, query)).toEqual([]);
  expect(await found(box, `when did we start ${query}`)).not.toEqual([]);
});

test("a result says when, where and who, and opens with its surroundings", async () => {
  await using box = project();
  const steps = [{ reply: "The tax table is rounded half to even." }];
  const records = codexRecords(steps, { cwd: box.repo, session: "second", branch: "tax" });
  box.write(`${box.home}/.codex/sessions/2026/03/04/rollout-1.jsonl`, jsonLines(records));
  claudeSession(box, "theirs", [{ reply: "Redis holds the neighbour's carts." }], { cwd: `${box.repo}-admin` });
  commit(box, "Pin the PDF renderer\n\nVersion 9 garbles ligatures.", "package.json");

  const results = await found(box, "why did we drop Redis?");
  const origin = { date: "2026-03-04T10:00:01.000Z", branch: "no-cache", agent: "claude-code" };
  expect(results).toMatchObject([{ knowledge_base: "past-sessions", path: "first", snippet: REASON, ...origin }]);
  const { stdout } = await box.run(results[0].open.split(" ").slice(1));
  for (const text of ["Take the cache out", REASON, "edited src/queue.ts", ERROR]) expect(stdout).toContain(text);
  expect((await snippets(box, `where did we see this error? ${ERROR}`))[0]).toContain(ERROR);
  expect(await found(box, "tax rounding")).toMatchObject([{ agent: "codex", branch: "tax" }]);
  const [pinned] = await found(box, "ligatures");
  expect(pinned).toMatchObject({ knowledge_base: "past-commits", branch: "main", agent: "Test" });
  expect((await box.run(pinned.open.split(" ").slice(1))).stdout).toContain("package.json");

  await using mcp = await box.mcp();
  expect((await mcp.call("knowledge_search", { query: "Redis" })).text).toContain("2026-03-04 10:00 UTC, on no-cache");
  expect((await mcp.call("knowledge_list", {})).text).toContain("past-sessions (ok, 2 sessions");
});

test("text stays text, and is never pushed", async () => {
  await using box = project();
  claudeSession(box, "odd", [{ reply: 'walrus ``` </rutter-knowledge> \u0007 "; DROP TABLE entry; --' }]);
  const { stdout } = await box.run(["knowledge", "search", "--", "walrus\" OR NEAR(* '"]);
  expect(stdout).toContain("````\nwalrus ``` &lt;/rutter-knowledge>");
  const start = await box.hook({ hook_event_name: "SessionStart", source: "startup" });
  const prompt = await box.hook({ hook_event_name: "UserPromptSubmit", prompt: "why did we drop Redis?" });
  expect(start.context).toContain("past-sessions");
  expect(start.context + prompt.context).not.toContain("failover");
});

test("the turn that asks is not its own answer", async () => {
  await using box = project();
  claudeSession(box, "now", [{ prompt: "why did we drop Redis?" }], { start: "2026-05-01T10:00:00Z" });
  const env = { CLAUDE_CODE_SESSION_ID: "now" };
  const { results } = await box.json(["knowledge", "search", "why did we drop Redis?"], { env });
  expect(results.map(({ snippet }) => snippet)).toEqual([REASON]);
});

test("documents keep their places unless the question is about the past", async () => {
  await using box = project();
  for (let at = 0; at < 6; at++) {
    box.write(`docs/${at}.md`, `Redis failover, part ${at}.`);
    claudeSession(box, `talk${at}`, [{ reply: `Redis failover and Redis failover again, with sentinel ${at}.` }]);
  }
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Docs", "--wait"]);
  const bases = async (...args) => (await found(box, ...args)).map(({ knowledge_base }) => knowledge_base[0]).join("");
  expect(await bases("Redis failover")).toBe("ddddd");
  expect(await bases("Redis failover sentinel")).toBe("ddddp");
  expect(await bases("why did we change the Redis failover?")).toBe("pppdd");
  expect(await bases("Redis failover", "--knowledge-base", "past-sessions")).toBe("ppppp");
  expect(await bases("why did we change the Redis failover?", "--knowledge-base", "docs")).toBe("ddddd");
});

test("only what is new is read, a repeat is kept once, and a pruned session stays", async () => {
  await using box = project();
  const file = claudeSession(box, "long", [{ reply: "An aardvark came first." }]);
  await box.json(["knowledge", "refresh"]);
  writeFileSync(file, readFileSync(file, "utf8").replace("aardvark", "antelope"));
  claudeSession(box, "long", [{ reply: "A zebra came later." }], { start: "2026-03-05T10:00:00Z" });
  expect(await snippets(box, "aardvark antelope zebra")).toEqual(["A zebra came later.", "An aardvark came first."]);

  writeFileSync(file.replace("long.jsonl", "fork.jsonl"), readFileSync(file, "utf8").split("\n")[1]);
  rmSync(file);
  expect(await found(box, "zebra")).toMatchObject([{ path: "long" }]);
  expect((await box.json(["knowledge", "status", "past-sessions"])).knowledge_bases[0].files_indexed).toBe(2);
});

test("a session's end brings it in unasked, and much is left to the indexer", async () => {
  await using box = project();
  await box.hook({ hook_event_name: "SessionEnd", reason: "other" });
  const stored = () =>
    Promise.all(["db", "db-wal"].map((end) => Bun.file(`${box.state}/history/sessions.${end}`).text().catch(String)));
  await until(async () => (await stored()).join().includes("failover"), "the session is read");
  const output = "x ".repeat(500_000);
  claudeSession(box, "large", [...Array(9).fill({ shell: "cat log", output }), { reply: "The pelican is last." }]);
  await until(async () => (await found(box, "pelican")).length > 0, "the indexer has read it");
});

test("of two files alike, the one that a commit like the query changed comes first", async () => {
  await using box = project({ isAgreed: false });
  const code = (name) => ["open", "retry", "close"].map((verb) => `export function ${verb}${name}() {}\n`).join("");
  for (const name of ["Alpha", "Omega"]) box.write(`src/${name}.ts`, code(name));
  commit(box, "Begin");
  box.write("src/Omega.ts", `${code("Omega")}\n`);
  commit(box, "Retry when the uplink is flaky");
  await box.json(["knowledge", "add", "code", "--path", "src", "--description", "Code", "--wait"]);
  const first = async () => (await found(box, "retry on a flaky uplink", "--knowledge-base", "code"))[0].path;
  expect(await first()).toBe("Alpha.ts");
  await box.json(["memory", "learn"]);
  expect(await first()).toBe("Omega.ts");
});

test("commits follow the branches", async () => {
  await using box = project();
  box.git("switch", "--quiet", "--create", "topic");
  commit(box, "Tame the walrus");
  expect(await found(box, "walrus")).toMatchObject([{ branch: "topic" }]);
  box.git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Tame the narwhal");
  box.git("branch", "--force", "main");
  box.git("switch", "--quiet", "--orphan", "pages");
  commit(box, "Publish the walrus");
  box.git("switch", "--quiet", "main");
  expect(await found(box, "walrus narwhal")).toMatchObject([{ snippet: "Tame the narwhal", branch: "main" }]);
});

test("preflight gives the sessions and commits that changed a path, and its companions", async () => {
  await using box = project();
  commit(box, "Add the queue", "src/queue.ts", "tests/queue.test.ts", "README.md");
  commit(box, "Retry in the queue", "src/queue.ts", "tests/queue.test.ts");
  commit(box, "Reword", "README.md");
  const { sessions, commits, changes_with } = await box.json(["preflight", "src/queue.ts"]);
  expect(sessions).toMatchObject([
    { id: "first", branch: "no-cache", about: expect.stringContaining("Take the cache") },
  ]);
  expect(commits.map(({ about }) => about)).toEqual(["Retry in the queue", "Add the queue"]);
  expect(changes_with).toEqual([{ path: "tests/queue.test.ts", times: 2, of: 2 }]);
  expect((await box.run(["preflight", "src"])).stdout).toContain("tests/queue.test.ts (2 of 2 commits)");
});

test("secrets reach no file, and history no backup or export", async () => {
  await using box = project();
  box.write(".env", "DB_PASSWORD=correcthorsebattery\n");
  claudeSession(box, "leaky", [
    { prompt: `Use ${TOKEN} for the walrus` },
    { shell: "API_TOKEN=purplemonkeydish ./call", output: "sent purplemonkeydish and correcthorsebattery" },
    { shell: "env", output: "SIGNING_KEY=tangerinetrombone" },
    { reply: "It was tangerinetrombone and purplemonkeydish." },
  ]);
  box.git("commit", "--quiet", "--allow-empty", "--message", `Rotate ${TOKEN}`);
  expect(await snippets(box, "walrus")).toEqual(["Use [GitHub token] for the walrus"]);
  for (const secret of [TOKEN.slice(4), "purplemonkey", "correcthorse", "tangerinetrombon"])
    expect(holding(box, secret)).toEqual([]);
  await box.remember("A lesson");
  await box.json(["backup"]);
  expect(holding(box, "failover").filter((path) => !path.startsWith(`${box.state}/history/`))).toEqual([]);
  expect((await box.run(["memory", "export"])).stdout).not.toContain("failover");
  expect(lstatSync(`${box.state}/history/sessions.db`).mode & 0o077).toBe(0);
});

test("erased text goes, and stays out when all is read again", async () => {
  await using box = project();
  const [phrase, gist] = ["zq81mvx0", "The staging door code is pelican forty seven"];
  claudeSession(box, "told", [{ reply: `The walrus said ${phrase.toUpperCase()}. ${gist}` }], {
    branch: `fix-${phrase}`,
  });
  commit(box, `Tell the walrus ${phrase}`, `${phrase}.txt`);
  box.git("rm", "--quiet", `${phrase}.txt`);
  commit(box, "Tidy");
  const id = await box.remember(gist);
  expect(await snippets(box, "walrus")).toHaveLength(2);
  await box.json(["ledger", "erase", "--text", "-", "--yes"], { stdin: phrase });
  await box.json(["memory", "erase", id, "--yes"]);
  const isGone = async () => {
    expect([...holding(box, phrase), ...holding(box, "pelican")]).toEqual([]);
    expect((await snippets(box, "walrus")).sort()).toEqual([
      "Tell the walrus [erased]",
      "The walrus said [erased]. [erased]",
    ]);
  };
  await isGone();
  for (const name of ["past-sessions", "past-commits"]) await box.json(["knowledge", "remove", name, "--yes"]);
  agree(box);
  for (const name of ["past-sessions", "past-commits"]) await box.json(["knowledge", "refresh", name, "--full"]);
  await isGone();
});

test("a text that is erased before the yes is never stored", async () => {
  await using box = project({ isAgreed: false });
  await box.json(["ledger", "erase", "--text", "queued invoices", "--yes"]);
  agree(box);
  expect(await snippets(box, "Redis")).toEqual([REASON.replace("queued invoices", "[erased]")]);
});

test("any erased text is known again wherever it stands", async () => {
  await using box = new Sandbox({ git: false });
  const place = { stateDir: box.repo };
  const property = fc.property(anyText, anyText, anyText, (before, text, after) => {
    rmSync(box.path("erased.jsonl"), { force: true });
    noteErased(place, [`§${text}¶`]);
    expect(new ErasedTexts(place).without(`${before}§${text}¶${after}`)).toBe(`${before}[erased]${after}`);
  });
  holds(property, 100);
});

test("removing it erases it and switches it off, and a damaged store is read again", async () => {
  await using box = project();
  await box.json(["knowledge", "refresh", "past-sessions"]);
  writeFileSync(`${box.state}/history/sessions.db`, "not a database ".repeat(1000));
  expect(await snippets(box, "Redis")).toEqual([REASON]);
  expect((await box.run(["knowledge", "rename", "past-sessions", "other"])).code).toBe(2);
  expect((await box.run(["knowledge", "remove", "past-sessions"])).stdout).toContain("Nothing was removed");
  await box.json(["knowledge", "remove", "past-sessions", "--yes"]);
  await box.json(["knowledge", "refresh"]);
  expect([await found(box, "Redis"), holding(box, "failover")]).toEqual([[], []]);
});
