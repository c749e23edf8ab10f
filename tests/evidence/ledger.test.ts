import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BROKEN_SUM, CheckedProject, withChecks } from "../support/checked-project.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY } from "../support/sandbox.ts";

const event = (more) => ({
  schema_version: "hyodo.agent-event/v1",
  event_id: "e1",
  run_id: "r",
  ts: "2027-01-02T03:04:05Z",
  step_index: 0,
  actor: "agent",
  kind: "tool_call",
  ...more,
});
const everyByte = (box) =>
  [...new Bun.Glob("**").scanSync({ cwd: box.state, absolute: true })]
    .map((file) => readFileSync(file, "latin1"))
    .join();

test("writers that race, and are killed, lose no entry that was acknowledged, and the chain holds", async () => {
  await using box = new CheckedProject();
  const random = seeded(SEED);
  const writer = async (own) => {
    const acknowledged = [];
    for (let at = 0; at < 6; at++) {
      const stdin = Buffer.from(JSON.stringify(event({ event_id: `${own}-${at}`, step_index: 10 * own + at })));
      const child = Bun.spawn([BINARY, "event", "record"], {
        cwd: box.repo,
        env: box.env,
        stdin,
        stdout: "ignore",
        timeout: at % 2 ? 20 + Math.floor(300 * random()) : undefined,
        killSignal: "SIGKILL",
      });
      if ((await child.exited) === 0) acknowledged.push(10 * own + at);
      await box.fire({ hook_event_name: "PreToolUse", tool_name: "Read", tool_input: { file_path: "a" } });
    }
    return acknowledged;
  };
  const acknowledged = (await Promise.all(Array.from({ length: 8 }, (_, own) => writer(own)))).flat();
  const logged = async (kind) => (await box.json(["ledger", "log", "--kind", kind, "--limit", "1000"])).entries;
  expect(acknowledged.length).toBeGreaterThanOrEqual(24);
  expect((await logged("event")).map(({ facts }) => facts.step)).toEqual(expect.arrayContaining(acknowledged));
  expect([(await logged("call")).length, (await box.json(["ledger", "verify"])).sound]).toEqual([48, true]);
});

test("a secret that got through is erased from the disk, and the chain and the evidence still hold", async () => {
  await using box = new CheckedProject({ "src/loud.test.ts": 'console.log(["open", "sesame"].join(" "))' });
  await box.outcome();
  expect([
    (await box.ask(["ledger", "erase", "--text", "open sesame"])).code,
    everyByte(box).includes("open sesame"),
  ]).toEqual([1, true]);
  expect(await box.json(["ledger", "erase", "--text", "-", "--yes"], { stdin: "open sesame\n" })).toMatchObject({
    entries: [1],
    erased: true,
  });
  expect([
    everyByte(box).includes("open sesame"),
    (await box.json(["ledger", "verify"])).sound,
    await box.outcome("status"),
  ]).toEqual([false, true, "passed 0"]);
  await box.outcome("--", "true");
  for (const [sql, kind] of [
    ["UPDATE entry_text SET body = '{}'", "text_edited"],
    ["DELETE FROM entry_text", "text_missing"],
  ]) {
    box.tamper(sql);
    expect((await box.ask(["ledger", "verify"])).damage).toMatchObject([{ seq: 3, kind }]);
  }
});

test("an outside event is kept as a digest, once, and judged if asked", async () => {
  await using box = new CheckedProject(withChecks('[policy]\nblocked_path_globs = "*.csv"'));
  const send = (verb, body, ...flags) =>
    box.ask(["event", verb, ...flags], { stdin: typeof body === "string" ? body : JSON.stringify(body) });
  expect([
    (await send("validate", event())).code,
    (await send("validate", event({ kind: "x" }))).code,
    (await send("validate", "{")).code,
  ]).toEqual([0, 1, 2]);
  const read = event({
    tool: { name: "Read", paths: ["private-name.csv"], urls: [], method: null },
    policy: { decision: "ALLOW" },
  });
  expect(await send("record", read, "--policy")).toMatchObject({ code: 1, decision: "deny", duplicate: false });
  expect(await send("record", Object.fromEntries(Object.entries(read).reverse()), "--policy")).toMatchObject({
    code: 1,
    duplicate: true,
  });
  expect([(await send("record", event())).code, everyByte(box).includes("private-name")]).toEqual([2, false]);
  await send("record", event({ event_id: "e2", io: { input_text: "kept" } }), "--full-body");
  expect((await box.json(["ledger", "log"])).entries.map(({ kind, text }) => [kind, text?.io.input_text])).toEqual([
    ["event", "kept"],
    ["decision", undefined],
    ["event", undefined],
  ]);
});

test("sessions give receipts and bundles, which are compared by check and notice a change", async () => {
  await using box = new CheckedProject();
  for (const name of ["good", "bad"]) {
    await box.json(["session", "start", "--task-label", name, "--agent", "ci"]);
    expect((await box.run(["session", "start"])).code).toBe(1);
    await box.outcome();
    expect(await box.json(["session", "end"])).toMatchObject({
      label: name,
      agent: "ci",
      outcome: name === "good" ? "passed" : "failed",
      runs: [{}],
    });
    await box.json(["bundle", "create", `../${name}`]);
    box.write("src/sum.ts", BROKEN_SUM);
  }
  expect((await box.json(["bundle", "diff", "../good", "../bad"])).checks).toMatchObject([
    { check: "test", before: { outcome: "passed" }, after: { outcome: "failed" } },
  ]);
  expect((await box.json(["bundle", "import", "../good"])).added).toBe(0);
  await using other = new CheckedProject();
  const imports = [["--dry-run"], [], []].map((flags) => ["bundle", "import", box.path("../good"), ...flags]);
  expect([
    (await other.json(imports[0])).added,
    (await other.json(imports[1])).added,
    (await other.json(imports[2])).added,
  ]).toEqual([3, 3, 0]);
  box.write(
    "../bad/entries.jsonl",
    box.read("../bad/entries.jsonl").replace('\\"outcome\\":\\"failed', '\\"outcome\\":\\"passed'),
  );
  expect([
    (await box.ask(["bundle", "inspect", "../bad"])).problems.length,
    (await other.run(["bundle", "import", box.path("../bad")])).code,
  ]).toEqual([2, 1]);
});

test("stats name a flaky check, and give a rate only on enough runs", async () => {
  await using box = new CheckedProject();
  for (let at = 0; at < 10; at++) {
    expect((await box.json(["ledger", "stats"])).checks[0]?.pass_rate ?? null).toBeNull();
    await box.run(["check", "--", "printenv", "LUCK"], { env: at % 5 ? { LUCK: "1" } : {} });
  }
  expect((await box.json(["ledger", "stats"])).checks).toMatchObject([{ pass_rate: 0.8, flaky: 1 }]);
});

test("an installed server reads and writes, and runs only trusted checks, only when allowed", async () => {
  await using box = new CheckedProject();
  await box.json(["install", "--components", "evidence"]);
  expect((await box.run(["doctor"])).code).toBe(0);
  await using installed = await box.mcp({ args: ["--components", "evidence"] });
  const names = (await installed.client.listTools()).tools.map(({ name }) => name);
  expect([
    names.includes("claim_lock"),
    names.includes("check_run"),
    (await installed.call("check_run", {})).text,
  ]).toEqual([true, false, expect.stringContaining("--allow-execute")]);
  expect((await installed.call("report", { output: "../written" })).isError).toBe(true);
  await using allowed = await box.mcp({ command: BINARY, args: ["mcp", "serve", "--allow-execute"] });
  expect((await allowed.call("check_run", {})).text).toContain("It waits for a person");
  await box.json(["check", "init"]);
  expect((await allowed.call("check_run", {})).text).toContain("Passed: 1 of 1");
});

test("over HTTP it needs its token, only reads, and listens on no public address", async () => {
  await using box = new CheckedProject();
  for (const address of ["0.0.0.0", "::", "203.0.113.1", "localhost"])
    expect((await box.run(["mcp", "serve", "--http", "--port", "0", "--bind-ip", address])).code).toBe(2);
  await using server = Bun.spawn([BINARY, "mcp", "serve", "--http", "--port", "0", "--components", "evidence"], {
    cwd: box.repo,
    env: box.env,
    stderr: "pipe",
  });
  const [url] = /http:\S+mcp/.exec(Buffer.from((await server.stderr.getReader().read()).value).toString());
  const authorization = `Bearer ${box.read(".git/rutter/mcp-token").trim()}`;
  const statusWith = async (headers) => (await fetch(url, { method: "POST", headers, body: "{}" })).status;
  expect([
    await statusWith({}),
    await statusWith({ authorization: "Bearer wrong" }),
    await statusWith({ authorization, origin: "http://page.test" }),
  ]).toEqual([401, 401, 403]);

  const client = new Client({ name: "test", version: "0" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }),
  );
  expect((await client.listTools()).tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  expect((await client.callTool({ name: "check_status", arguments: {} })).content[0].text).toContain(
    "It has not been run",
  );
  expect((await client.callTool({ name: "claim_lock", arguments: { intent: "private" } })).isError).toBe(true);
  await client.close();
  expect((await box.json(["mcp", "access-log"])).entries.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    "claim_lock refused",
    "check_status ok",
    "- no token",
    "- no token",
  ]);
});
