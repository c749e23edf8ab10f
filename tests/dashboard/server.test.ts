import { Database } from "bun:sqlite";
import { afterAll, describe, expect, test } from "bun:test";
import { existsSync, renameSync, rmSync } from "node:fs";
import { ALLOWED } from "../../src/entry/dashboard/allowlist.ts";
import { startDashboard, startOpening } from "../support/dashboard.ts";
import { NO_CONSOLE } from "../support/ruled-project.ts";
import { Sandbox } from "../support/sandbox.ts";

describe("one run", async () => {
  const box = new Sandbox({ model: false });
  const server = await startDashboard(box);
  afterAll(async () => {
    await server.stop();
    await box[Symbol.asyncDispose]();
  });
  const statusOf = async (...call) => (await server.request(...call)).status;

  test("a call needs the token, in its header", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\da-f]{64}$/);
    expect(await statusOf("status")).toBe(200);
    for (const authorization of ["", "Bearer ", `Bearer ${server.token.slice(1)}`, `Bearer ${server.token}0`])
      expect(await statusOf("status", {}, { authorization })).toBe(401);
    const elsewhere = { authorization: "", cookie: `token=${server.token}` };
    expect(await statusOf(`status?token=${server.token}`, {}, elsewhere)).toBe(401);
    expect(await statusOf("token", {}, { authorization: "Bearer undefined" })).toBe(401);
  });

  test("another host's name or another page is refused, even with the token", async () => {
    const { port, origin } = server;
    for (const host of [`shop.example:${port}`, `127.0.0.1.example:${port}`, "127.0.0.1"]) {
      expect(await statusOf("status", {}, { host })).toBe(403);
      expect((await fetch(origin, { headers: { host } })).status).toBe(403);
    }
    for (const other of ["https://shop.example", "null", `http://127.0.0.1:${port + 1}`])
      expect(await statusOf("status", {}, { origin: other })).toBe(403);
    expect(await statusOf("status", {}, { origin })).toBe(200);
    expect(await statusOf("status", {}, { host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
  });

  test("the page is served under a strict policy, with no token in it and no cookie", async () => {
    for (const path of ["/", "/main.js", "/main.css", "/icon.svg"]) {
      const response = await fetch(server.origin + path);
      const headers = response.headers.toJSON();
      expect([response.status, (await response.text()).includes(server.token)]).toEqual([200, false]);
      expect(headers).toMatchObject({ "x-content-type-options": "nosniff", "referrer-policy": "no-referrer" });
      expect(headers["content-security-policy"]).toMatch(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      );
      expect(headers["content-security-policy"]).not.toContain("unsafe");
      expect(Object.keys(headers).filter((name) => /^set-cookie|^access-control/.test(name))).toEqual([]);
    }
    expect((await fetch(`${server.origin}/package.json`)).status).toBe(404);
    expect((await fetch(`${server.origin}/api/status`)).status).toBe(405);
  });

  test("only listed operations are served, and a report writes no file", async () => {
    for (const name of ["check", "check_run", "memory_erase", "trust", "undo_restore", "constructor", ""])
      expect(await statusOf(name)).toBe(404);
    for (const [name, operation] of Object.entries(ALLOWED)) {
      expect(operation.name).toBe(name);
      expect(["read", "write", "shell"]).toContain(operation.tier);
    }
    expect(await statusOf("report", { output: box.path("report.md") })).toBe(200);
    expect(existsSync(box.path("report.md"))).toBe(false);
  });

  test("bad input is named, and a large body is refused", async () => {
    for (const body of ["", "{", "[]", "null", '{"limit":0}', '{"other":1}'])
      expect(await statusOf("memory_list", body)).toBe(400);
    expect((await server.call("memory_list", { limit: 0 })).error.message).toContain("limit");
    expect((await server.call("memory_show", { id: "abcd" })).error.code).toBe("not_found");
    // The server may hang up before the whole body has gone out.
    expect(await statusOf("memory_search", { query: "x".repeat(2_200_000) }).catch(() => 413)).toBe(413);
    expect(await statusOf("status")).toBe(200);
  });

  test("a port that is named and taken is a failure", async () => {
    const { code, stderr } = await box.run(["dashboard", "--port", `${server.port}`]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("Choose another with --port")]);
  });
});

test.concurrent("with the default port taken it finds another, each run has its own token, and Ctrl-C ends it", async () => {
  await using box = new Sandbox({ model: false });
  await using first = await startDashboard(box, []);
  await using second = await startDashboard(box, []);
  expect(second.port).not.toBe(first.port);
  expect((await second.request("status", {}, { authorization: `Bearer ${first.token}` })).status).toBe(401);
  expect([await second.stop(), await second.child.stderr.text()]).toEqual([0, ""]);
});

test.concurrent("--open hands the browser a code that works once, and never the token", async () => {
  await using box = new Sandbox({ model: false });
  await using server = await startOpening(box);
  const { opened } = server;
  expect(opened).toStartWith(`${server.origin}/#code=`);
  expect(opened).not.toContain(server.token);
  const bearer = { authorization: `Bearer ${opened.split("=")[1]}` };
  expect((await server.request("status", {}, bearer)).status).toBe(401);
  expect(await (await server.request("token", {}, bearer)).json()).toEqual({ token: server.token });
  expect((await server.request("token", {}, bearer)).status).toBe(401);
});

test.concurrent.each([true, false])("looking at a project with a config makes no state (git: %p)", async (git) => {
  await using box = new Sandbox({ model: false, git });
  box.write(".rutter/config.toml", `${NO_CONSOLE}\n[knowledge.docs]\npath = "docs"\ndescription = "Notes"\n`);
  box.write(".rutter/memories/tax.md", "# Round tax per line\n\nFinance reconciles by line.\n");
  box.write("docs/a.md", "# A\n");
  await using server = await startDashboard(box);
  for (const name of "report check_history task_graph guard_stats guard_log undo_list memory_pushes memory_review".split(
    " ",
  ))
    await server.call(name);
  expect((await server.call("status")).parts.filter(({ problem }) => problem)).toEqual([]);
  const { results } = await server.call("memory_search", { query: "tax" });
  expect(await server.call("memory_show", { id: results[0].id })).toMatchObject({ gist: "Round tax per line" });
  expect((await server.call("knowledge_status")).knowledge_bases).toMatchObject([{ name: "docs", files_indexed: 0 }]);
  expect((await server.call("rules_stats")).rules).toHaveLength(1);
  expect((await box.run(["status"])).code).toBe(0);
  expect([existsSync(box.state), box.processes()]).toEqual([false, []]);

  box.write(".rutter/config.toml", "");
  expect((await server.call("rules_stats")).rules).toEqual([]);
});

test.concurrent("it sees a store that was replaced, and writes as the actor that started it", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember("First lesson");
  const db = new Database(`${box.state}/memory.db`);
  db.run("VACUUM INTO ?", [`${box.base}/copy.db`]);
  db.close();
  await box.remember("Second lesson");
  await using server = await startDashboard(box, ["--port", "0"], { env: { CLAUDE_CODE_SESSION_ID: "s1" } });
  expect((await server.call("memory_list")).total).toBe(2);
  for (const ending of ["-wal", "-shm"]) rmSync(`${box.state}/memory.db${ending}`, { force: true });
  renameSync(`${box.base}/copy.db`, `${box.state}/memory.db`);
  expect((await server.call("memory_list")).total).toBe(1);
  await server.call("memory_pin", { id });
  expect(await box.json(["memory", "show", id])).toMatchObject({ pinned: true, author: "claude-code:s1" });
});
