import { describe, expect, test } from "bun:test";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ABOUT_DATABASE, CURRENCY, DATABASE, DEPLOY, PARAPHRASE } from "../support/lessons.ts";
import { idsIn, Sandbox, until } from "../support/sandbox.ts";

const userState = (box) => join(box.home, ".local/state/rutter");
const storeOf = (box) => join(userState(box), "personal/state/memory.db");

const keep = async (box, { gist, content }) => (await box.json(["memory", "remember", "--personal", gist, content])).id;
const listed = async (box, ...flags) => (await box.json(["memory", "list", ...flags])).results.map(({ id }) => id);

/** A second project of the same person, with no state yet. */
function elsewhere(box) {
  const cwd = join(box.base, "other");
  mkdirSync(cwd);
  box.git("init", "--quiet", cwd);
  return { cwd };
}

const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

describe.each([true, false])("a personal memory (model: %p)", (model) => {
  test("is pushed and found in every project, marked, beside the project's own", async () => {
    await using box = new Sandbox({ model });
    const [id, own] = [await keep(box, DATABASE), await box.remember(DEPLOY.gist, DEPLOY.content)];
    if (model) await box.json(["service", "start"]);
    const other = elsewhere(box);
    for (const place of [{ cwd: box.repo }, other]) {
      expect(await box.push(ABOUT_DATABASE, place, place)).toContain(`[${id}] (just now, personal) ${DATABASE.gist}`);
      expect(await box.push("make the footer links blue", place, place)).toBe("");
      const found = await box.json(["memory", "search", "postgres"], place);
      expect(found).toMatchObject({ ranked_by: model ? "text and meaning" : "text" });
      expect(found.results[0]).toMatchObject({ id, personal: true });
    }
    expect(idsIn(await box.push(`${DEPLOY.gist} ${DATABASE.gist}`)).sort()).toEqual([id, own].sort());
    const why = await box.json(["memory", "why", ABOUT_DATABASE]);
    expect(why.results[0]).toMatchObject({ id, pushed: true, reason: expect.stringContaining("Personal.") });
    expect((await box.json(["memory", "pushes", id])).pushes[0].gist).toBe(DATABASE.gist);
  });
});

test("it is matched by meaning, even where the home folder is a repository", async () => {
  await using box = new Sandbox();
  box.git("init", "--quiet", box.home);
  await box.remember(DEPLOY.gist);
  const id = await keep(box, CURRENCY);
  await box.json(["service", "start"]);
  expect((await box.search(PARAPHRASE))[0].id).toBe(id);
  expect(existsSync(join(box.home, ".git/rutter"))).toBe(false);
});

test("it answers a failure, and once pinned it opens sessions", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(DEPLOY.gist);
  const error = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?";
  const id = await keep(box, { gist: "Cannot connect to the Docker daemon until Colima is up.", content: error });
  const shown = await box.toolHook(
    "PostToolUseFailure",
    "Bash",
    { command: "docker ps" },
    { error: `Exit code 1\n${error}` },
  );
  expect(shown).toContain(`[${id}] (just now, personal)`);
  await box.json(["memory", "pin", id]);
  expect((await box.hook({ hook_event_name: "SessionStart", source: "startup" })).context).toContain(
    "pinned, personal",
  );
});

test("an agent records it in one project, and changes it by id from another", async () => {
  await using box = new Sandbox({ model: false });
  await using mcp = await box.mcp();
  const { text } = await mcp.call("memory_remember", { gist: DATABASE.gist, content: "One.", personal: true });
  const [, id] = /\[(\w+)\] for all your projects/.exec(text);
  const other = elsewhere(box);
  const run = (...args) => box.json(["memory", ...args], other);
  const own = (await run("remember", DEPLOY.gist, DEPLOY.content)).id;
  expect((await box.run(["memory", "amend", id, "--content", "Two."], other)).stderr).toContain("You have not read");
  expect(await run("fetch", own, id.slice(0, 6))).toMatchObject({
    records: [{ id: own }, { id, personal: true }],
    missing: [],
  });
  expect(await run("amend", id, "--content", "Two.")).toMatchObject({ version: 2 });
  expect((await mcp.call("memory_amend", { id, content: "Three." })).text).toContain("has changed since you read it");
  expect(await run("list", "--limit", "1", "--offset", "1")).toMatchObject({ total: 2, results: [{ id: own }] });
  expect(await run("list", "--personal")).toMatchObject({ total: 1, results: [{ id, personal: true }] });
  expect((await box.run(["memory", "retire", own, "--superseded-by", id], other)).stderr).toContain("of this project");
  expect(await run("retire", id)).toMatchObject({ state: "retired" });
  expect((await run("history", id)).versions).toHaveLength(3);
  await run("restore", id, "1");
  expect(await box.json(["memory", "show", id])).toMatchObject({ state: "live", content: "One.", personal: true });
});

test("it is not shared, anchored, exported or backed up with a project", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(DEPLOY.gist);
  const id = await keep(box, DATABASE);
  await box.push(ABOUT_DATABASE);
  expect(await box.run(["memory", "share", id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("never shared"),
  });
  expect((await box.run(["memory", "remember", "--personal", "--file", "a.ts", "Gist.", "Content."])).code).toBe(2);
  expect((await box.run(["memory", "amend", id, "--command", "make"])).code).toBe(2);
  expect((await box.run(["memory", "export"])).stdout).not.toContain(id);
  expect((await box.run(["memory", "export", "--personal"])).stdout).toContain(DATABASE.gist);
  for (const folder of [(await box.json(["backup"])).path, box.repo])
    expect(filesHolding(folder, DATABASE.gist)).toEqual([]);
  const { path } = await box.json(["backup", "--personal"]);
  expect((await box.json(["backup", "list"])).backups.map((one) => one.path)).not.toContain(path);
  expect((await box.run(["restore", path, "--yes"])).stderr).toContain("Pass --personal");
});

test("it gets a daily copy, comes back from that, and is erased from that too", async () => {
  await using box = new Sandbox({ model: false, upkeep: true });
  const id = await keep(box, DATABASE);
  await until(async () => (await box.json(["backup", "list", "--personal"])).backups.length > 0, "there is a copy");
  await box.json(["service", "stop"]);
  await until(() => box.processes("indexer").length === 0, "the upkeep has ended");
  rmSync(join(userState(box), "personal"), { recursive: true });
  expect(await listed(box)).toEqual([]);
  await box.json(["restore", "--personal"]);
  expect(await listed(box)).toEqual([id]);
  await box.json(["memory", "erase", id, "--yes"]);
  await until(() => box.processes("indexer").length === 0, "the upkeep has ended");
  expect(filesHolding(userState(box), "Postgres container")).toEqual([]);
});

test("a text that is erased from everything goes from it too", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(DEPLOY.gist);
  await keep(box, DATABASE);
  await box.json(["backup", "--personal"]);
  expect((await box.json(["ledger", "erase", "--text", "retries for ever", "--yes"])).stores).toEqual([
    "personal memories",
  ]);
  expect(filesHolding(userState(box), "retries for ever")).toEqual([]);
});

test("lost writes are told in any project, and the doctor brings them back", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(DEPLOY.gist);
  const first = await keep(box, DATABASE);
  await box.json(["service", "stop"]);
  copyFileSync(storeOf(box), join(box.base, "earlier.db"));
  const second = await keep(box, CURRENCY);
  await box.json(["backup", "--personal"]);
  await box.json(["service", "stop"]);
  copyFileSync(join(box.base, "earlier.db"), storeOf(box));
  expect((await box.run(["memory", "list"])).stderr).toContain("Your personal memory.db has lost its latest writes.");
  expect((await box.run(["doctor"])).stdout).toMatch(/FAIL +personal backups/);
  expect((await box.run(["doctor", "--fix"])).stdout).toMatch(/fixed +personal memory/);
  expect((await listed(box, "--personal")).sort()).toEqual([first, second].sort());
  expect((await box.run(["memory", "list"])).stderr).toBe("");
});

test("a damaged personal store costs a project nothing, and the doctor mends it", async () => {
  await using box = new Sandbox({ model: false });
  const [own, id] = [await box.remember(DATABASE.gist), await keep(box, CURRENCY)];
  await box.json(["backup", "--personal"]);
  await box.json(["service", "stop"]);
  writeFileSync(storeOf(box), "x".repeat(8192));
  expect(idsIn(await box.push(ABOUT_DATABASE))).toEqual([own]);
  expect((await box.search("postgres"))[0].id).toBe(own);
  expect((await box.json(["memory", "fetch", own])).records).toHaveLength(1);
  expect((await box.run(["doctor"])).stdout).toMatch(/FAIL +personal memory/);
  await box.run(["doctor", "--fix"]);
  expect(await listed(box, "--personal")).toEqual([id]);
});

test("nothing begins a personal store but a write to it", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(DATABASE.gist);
  await box.push(ABOUT_DATABASE);
  for (const args of [["memory", "list"], ["memory", "export"], ["backup", "list"], ["backup"]])
    await box.run([...args, "--personal"]);
  expect(existsSync(join(userState(box), "personal/state"))).toBe(false);
});
