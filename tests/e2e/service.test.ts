import { expect, test } from "bun:test";
import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { ABOUT_DATABASE, DATABASE, LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { BINARY, nextVersion, Sandbox, until } from "../support/sandbox.ts";

const status = (box, options) => box.json(["service", "status"], options);
const ended = (box) => until(() => box.processes().length === 0, "the service has ended");

test("of many racing clients' services exactly one stays, on a private socket, until it is stopped", async () => {
  await using box = new Sandbox();
  await box.import(LESSONS);
  const pushes = Array.from({ length: 12 }, () => box.push(ABOUT_DATABASE));
  const searches = Array.from({ length: 4 }, () => box.search("postgres"));
  for (const context of await Promise.all(pushes)) expect(context).toContain(DATABASE.gist);
  for (const results of await Promise.all(searches)) expect(results[0].key).toBe("database");

  await until(async () => box.processes().length === 1 && (await status(box)).running, "one service is left");
  const { pid, socket } = await status(box);
  expect([box.processes(), statSync(socket).mode & 0o777, statSync(dirname(socket)).mode & 0o777]).toEqual([
    [pid],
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
  ["its socket is gone", (_, { socket }) => rmSync(socket)],
  ["its database is gone", (box) => rmSync(join(box.state, "memory.db"))],
  ["its project is gone", (box) => rmSync(box.repo, { recursive: true })],
])("it ends when %s", async (_, cause) => {
  await using box = new Sandbox();
  const started = await box.json(["service", "start"]);
  expect(box.processes()).toEqual([started.pid]);
  cause(box, started);
  await ended(box);
  expect(existsSync(started.socket)).toBe(false);
});

test("after a kill, or a move of the project, the next search starts another", async () => {
  await using box = new Sandbox();
  await box.import(LESSONS);
  process.kill((await box.json(["service", "start"])).pid, "SIGKILL");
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
  await until(async () => (await status(box)).version === "99.0.0", "the new service runs");
  const { pid } = await status(box);
  expect((await mcp.call("memory_search", { query: PARAPHRASE })).text).toContain("Invoice");
  expect([pid === old.pid, box.processes()]).toEqual([false, [pid]]);
});
