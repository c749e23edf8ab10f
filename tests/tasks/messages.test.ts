import { expect, test } from "bun:test";
import { openSync } from "node:fs";
import { BROKEN_SUM, SUM } from "../support/checked-project.ts";
import { toolCall } from "../support/guarded-project.ts";
import { BINARY } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";

const send = (box, ...args) => box.json(["control", "message", ...args]);
const mailOf = async (box, session, more) => (await box.call(session, "Read", { file_path: "x" }, more)).context;
const idsIn = (text) => [...text.matchAll(/Message (\d+),/g)].map(([, id]) => Number(id));

test("messages reach a task, an agent or a session, in order and once, however many calls run together", async () => {
  await using box = new TeamProject();
  await box.create("api", "--scope", "api");
  await send(box, "--task", "api", "Before it was claimed");
  const { workspace: cwd, owner } = await box.as("s", "task", "claim", "api", "--worktree");
  await send(box, "--session", "s", "To the session");
  await send(box, "--agent", owner, "By name </rutter-message>");
  await send(box, "--agent", "Explore", "By type");
  expect(await mailOf(box, "t")).toBe("");
  expect(idsIn(await mailOf(box, "s", { agent_id: "x", agent_type: "Explore" }))).toEqual([4]);
  const texts = await Promise.all(Array.from({ length: 6 }, () => mailOf(box, "s", { cwd })));
  expect(idsIn(texts.join(""))).toEqual([1, 2, 3]);
  expect(texts.join("").match(/<\/rutter-message>/g)).toHaveLength(3);
  await send(box, "--session", "s", "With a prompt");
  expect((await box.event("s", "UserPromptSubmit", { prompt: "Go on" }, "all")).context).toContain("With a prompt");
  expect((await box.json(["control", "messages", "--status", "queued"])).messages).toEqual([]);
});

test("what could not be printed stays queued, and so does what did not fit", async () => {
  await using box = new TeamProject();
  for (let count = 0; count < 3; count++) await send(box, "--session", "s", "long ".repeat(3000));
  const stdin = Buffer.from(JSON.stringify(toolCall(box.repo, "Read", { file_path: "x" }, { session_id: "s" })));
  Bun.spawnSync([`${BINARY}-guard`, "--components", "tasks"], {
    cwd: box.repo,
    env: box.env,
    stdin,
    stdout: openSync("/dev/null", "r"),
  });
  for (const id of [1, 2, 3]) expect(idsIn(await mailOf(box, "s"))).toEqual([id]);
  expect((await box.json(["control", "messages", "2"])).messages[0].text).toHaveLength(15_000);
});

test("with no hooks, an inbox gives them", async () => {
  await using box = new TeamProject();
  await box.start(null, "api", "api", "--owner", "ann");
  await send(box, "--agent", "ann", "Hello");
  for (const messages of [[{ text: "Hello" }], []])
    expect(await box.json(["control", "inbox", "--owner", "ann"])).toMatchObject({ messages });
});

test("a loop holds its own agent's turn until the check passes, or its count runs out", async () => {
  await using box = new TeamProject({ "src/sum.ts": BROKEN_SUM });
  const stop = async (session) => (await box.event(session, "Stop", { stop_hook_active: true })).output;
  expect(await box.refusal("s", "loop", "start", "tset")).toBe("bad_usage");
  await box.as("s", "loop", "start", "test", "--max-iterations", "1");
  expect(await stop("t")).toEqual({});
  expect((await stop("s")).reason).toContain("Run `rutter check test`");
  expect((await stop("s")).systemMessage).toContain("ran out");

  box.env.RUTTER_TRUST = "1";
  await box.as("s", "loop", "start");
  expect((await stop("s")).reason).toContain("1 failed");
  box.write("src/sum.ts", SUM);
  expect((await stop("s")).decision).toBeUndefined();
  expect((await box.json(["loop", "status"])).loops).toMatchObject([{ state: "passed", iterations: 1 }]);
  await box.json(["loop", "start"]);
  expect((await box.json(["loop", "stop"])).loops).toMatchObject([{ state: "stopped" }]);
});

test("nobody takes what they sent to their own type", async () => {
  await using box = new TeamProject();
  await box.as("s", "control", "message", "--agent", "main", "To another");
  expect(await mailOf(box, "s")).toBe("");
  expect(await mailOf(box, "t")).toContain("To another");
});
