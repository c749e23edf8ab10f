import { expect, test } from "bun:test";
import { existsSync, truncateSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CheckedProject, TRUSTED, withChecks } from "../support/checked-project.ts";
import { processLines } from "../support/processes.ts";
import { BINARY, Sandbox, until } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";

test("input without end is refused, and memory stays bounded", async () => {
  await using box = new Sandbox({ model: false });
  truncateSync(box.write("huge", ""), 2 ** 31);
  for (const [line, refusal, gigabytes = 1] of [
    // The allocator sets aside a gigabyte at a time.
    ["yes | $0 memory import -", "over the limit of 512 MiB", 3],
    ["$0 memory search - </dev/zero", "over the limit of 4 MiB"],
    ["yes | $0 policy check", "over the limit of 32 MiB"],
    ["yes | $0 guard", "past-limits"],
    ["$0-mcp </dev/zero", "over the limit of 8 MiB"],
    ["$0 rules gate /dev/zero", "not a regular file"],
    ["mkfifo pipe; $0 rules gate pipe", "not a regular file"],
    ["$0 rules gate huge", "over the limit of 128 MiB"],
    ["mkdir copy; ln huge copy/backup.json; $0 restore ./copy --yes", "over the limit"],
  ]) {
    const { stdout, stderr } = await box.run(["-c", `ulimit -c 0; ulimit -d ${gigabytes}000000; ${line}`, BINARY], {
      binary: "sh",
    });
    expect(stdout + stderr).toContain(refusal);
  }
});

const SLOW_CHECKS = withChecks(
  `[checks.slow]\nrun = "sleep 600 & echo $! > $HOME/pid; wait"\n[checks.next]\nrun = "touch next"\nneeds = ["slow"]\n`,
);

/** Cancels a call once its check runs, and returns once that has ended and the server has logged the call. */
async function cancel(box, client, name) {
  const pidFile = `${box.home}/pid`;
  const stop = new AbortController();
  const call = client.callTool({ name, arguments: {} }, undefined, { signal: stop.signal }).catch(() => "cancelled");
  const pid = await until(() => existsSync(pidFile) && box.read(pidFile).trim(), "the check runs");
  stop.abort();
  await until(() => !processLines().some((line) => line.trim().startsWith(`${pid} sleep`)), "the check has ended");
  const logged = await until(async () => (await box.json(["mcp", "access-log"])).entries[0], "the call has ended");
  expect([await call, logged.outcome]).toEqual(["cancelled", "cancelled"]);
}

test("a cancelled integration ends its checks, and goes back in the queue", async () => {
  await using box = new TeamProject(SLOW_CHECKS, TRUSTED);
  box.commitIn(await box.start("s", "api", "docs/", "--worktree"), { "docs/d.md": "two\n" });
  await box.as("s", "task", "complete", "api");
  await box.as("s", "task", "integrate", "enqueue", "api");
  await using mcp = await box.mcp({ args: ["--components", "all", "--allow-execute"] });
  await cancel(box, mcp.client, "task_integrate_run");
  expect(JSON.stringify(await box.json(["task", "integrate", "list"]))).toContain('"state":"queued"');
  expect(box.git("worktree", "list")).not.toContain("temporary");
});

test("over HTTP a cancelled check ends, and is no evidence", async () => {
  await using box = new CheckedProject(SLOW_CHECKS, { bare: true, ...TRUSTED });
  await box.json(["init"]);
  await using server = Bun.spawn([BINARY, "mcp", "serve", "--http", "--port", "0", "--allow-execute"], {
    cwd: box.repo,
    env: box.env,
    stderr: "pipe",
  });
  const [url] = /http:\S+mcp/.exec(Buffer.from((await server.stderr.getReader().read()).value).toString());
  const headers = { authorization: `Bearer ${box.read(".git/rutter/mcp-token").trim()}` };
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  await cancel(box, client, "check_run");
  const { content } = await client.callTool({ name: "check_status", arguments: {} });
  expect([content[0].text, existsSync(box.path("next"))]).toEqual([
    expect.stringContaining("It was interrupted"),
    false,
  ]);
  await client.close();
});
