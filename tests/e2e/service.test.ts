import { expect, test } from "bun:test";
import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { ABOUT_DATABASE, DATABASE, LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { BINARY, nextVersion, Sandbox, until } from "../support/sandbox.ts";
import { socketOf } from "../support/service.ts";

const status = (box, options) => box.json(["service", "status"], options);
const ended = (box) => until(() => box.processes().length === 0, "the service has ended");

test("of many racing clients' services one of each part stays, on a private socket, until it is stopped", async () => {
  await using box = new Sandbox();
  await box.import(LESSONS);
  const pushes = Array.from({ length: 12 }, () => box.push(ABOUT_DATABASE));
  const searches = Array.from({ length: 4 }, () => box.search("postgres"));
  for (const context of await Promise.all(pushes)) expect(context).toContain(DATABASE.gist);
  for (const results of await Promise.all(searches)) expect(results[0].key).toBe("database");

  const { pids, socket } = await box.json(["service", "start"]);
  await until(() => box.processes().length === 2, "one of each part is left");
  expect([box.processes().sort(), statSync(socket).mode & 0o777, statSync(dirname(socket)).mode & 0o777]).toEqual([
    pids.sort(),
    0o600,
    0o700,
  ]);
  expect(await box.json(["service", "stop"])).toEqual({ stopped: true });
  expect([box.processes(), existsSync(socket), await status(box)]).toEqual([[], false, { running: false }]);
});

test("first writes that race all commit", async () => {
  await using box = new Sandbox({ model: false });
  const ids = await Promise.all(Array.from({ length: 12 }, (_, at) => box.remember(`Lesson ${at}.`)));
  expect((await box.json(["memory", "list"])).results.map(({ id }) => id).sort()).toEqual(ids.sort());
});

test.each([
  ["it is idle", (box) => box.write(".rutter/config.toml", "[service]\nidle_timeout = 1\n")],
  ["it is switched off", (box) => box.write(".rutter/config.toml", "[service]\nenabled = false\n")],
  ["its sockets are gone", (_, started) => ["hooks", "search"].map((part) => rmSync(socketOf(started, part)))],
  ["its state is gone", (box) => rmSync(box.state, { recursive: true })],
  ["its project is gone", (box) => rmSync(box.repo, { recursive: true })],
])("it ends when %s", async (_, cause) => {
  await using box = new Sandbox();
  const started = await box.json(["service", "start"]);
  expect(box.processes().sort()).toEqual(started.pids.sort());
  cause(box, started);
  await ended(box);
  expect(existsSync(started.socket)).toBe(false);
});

test("after a kill, or a move of the project, the next search starts another", async () => {
  await using box = new Sandbox();
  await box.import(LESSONS);
  for (const pid of (await box.json(["service", "start"])).pids) process.kill(pid, "SIGKILL");
  await ended(box);
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");

  renameSync(box.repo, `${box.repo} déplacé`);
  box.repo = `${box.repo} déplacé`;
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
  await until(() => box.processes().length === 1, "one service is left");
});

test("an upgrade replaces it, and an MCP server from before the upgrade uses the new one", async () => {
  await using box = new Sandbox();
  const [binary, next] = [join(box.base, "rutter"), join(box.base, "next")];
  copyFileSync(BINARY, binary);
  copyFileSync(await nextVersion(), next);
  await box.import(LESSONS);
  const old = await box.json(["service", "start"], { binary });
  await using mcp = await box.mcp({ command: binary, args: ["mcp"] });

  renameSync(next, binary);
  expect(await box.push(ABOUT_DATABASE, {}, { binary, args: ["hook"] })).toContain(DATABASE.gist);
  expect((await mcp.call("memory_search", { query: PARAPHRASE })).text).toContain("Invoice");
  const { pids, version } = await box.json(["service", "start"], { binary });
  await until(() => box.processes().length === 2, "the old service has ended");
  expect([version, pids.filter((pid) => old.pids.includes(pid))]).toEqual(["99.0.0", []]);
  expect((await mcp.call("memory_search", { query: PARAPHRASE })).text).toContain("Invoice");
  expect(box.processes().sort()).toEqual(pids.sort());
});

test("all of a user's projects share one service, which loads the model only for a project with memories", async () => {
  await using box = new Sandbox();
  const roots = ["one", "two"].map((name) => join(box.base, name));
  const begin = (cwd) => box.hook({ hook_event_name: "SessionStart", cwd }, { cwd, args: ["--components", "all"] });
  for (const cwd of roots) {
    box.git("init", "--quiet", cwd);
    await box.json(["install", "--harness", "claude-code", "--components", "all"], { cwd });
    await begin(cwd);
    await until(async () => (await status(box, { cwd })).running, "the service runs");
    await box.push(ABOUT_DATABASE, { cwd }, { cwd });
  }
  expect(await status(box, { cwd: roots[1] })).toMatchObject({
    pids: [expect.any(Number)],
    model: { state: "not loaded" },
  });

  for (const cwd of roots) await box.json(["memory", "remember", `${DATABASE.gist} in ${cwd}`, "More."], { cwd });
  const [first, second] = await Promise.all(roots.map((cwd) => box.json(["service", "start"], { cwd })));
  expect([second.pids, second.model.state]).toEqual([first.pids, "ready"]);
  for (const cwd of roots)
    expect((await box.json(["memory", "search", "postgres"], { cwd })).results).toMatchObject([
      { gist: expect.stringContaining(cwd) },
    ]);
});

test("switched off, nothing starts it, and everything still answers", async () => {
  await using box = new Sandbox();
  box.write(".rutter/config.toml", "[service]\nenabled = false\n");
  await box.import(LESSONS);
  expect(await box.push(ABOUT_DATABASE)).toContain(DATABASE.gist);
  expect((await box.search("postgres"))[0].key).toBe("database");
  expect((await box.run(["service", "start"])).stderr).toContain("switched off");
  expect(box.processes()).toEqual([]);
});
