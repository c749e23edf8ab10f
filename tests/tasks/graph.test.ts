import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { MINUTE, TeamProject } from "../support/team-project.ts";

test("ready is by priority, then age, and a dependant waits for integration", async () => {
  await using box = new TeamProject();
  expect(await box.ready()).toEqual([]);
  expect(existsSync(box.state)).toBe(false);
  await box.create("a");
  await box.create("b", "--priority", "5");
  await box.create("c", "--depends-on", "A");
  expect(await box.ready()).toEqual(["b", "a"]);
  expect(await box.refusal("s", "task", "claim", "c")).toBe("dependency_blocked");
  await box.as("s", "task", "claim", "a");
  await box.as("s", "task", "complete", "a");
  expect(await box.ready()).toEqual(["b"]);
  await box.json(["task", "reopen", "a", "Not yet"]);
  expect(await box.as("s", "task", "claim", "a")).toMatchObject({ attempt: 2, blocker: "Not yet" });
  await box.as("s", "task", "complete", "a", "--in-place");
  expect(await box.ready()).toEqual(["b", "c"]);
  const { history } = await box.json(["task", "show", "a"]);
  expect(history.map(({ event }) => event).join(" ")).toBe(
    "created claimed completed reopened claimed completed integrated",
  );
});

test("bad input is refused by name, and changes nothing", async () => {
  await using box = new TeamProject();
  await box.create("a");
  await box.create("b", "--depends-on", "a");
  for (const [code, ...args] of [
    ["task_exists", "create", "A"],
    ["task_not_found", "create", "c", "--depends-on", "nope"],
    ["dependency_cycle", "create", "c", "--depends-on", "c"],
    ["dependency_cycle", "create", "c", "--parent", "a", "--depends-on", "b"],
    ["dependency_cycle", "edit", "a", "--depends-on", "b"],
    ...["../x", "/etc", ".", "!a", "a/../b", "api,web"].map((scope) => ["bad_usage", "create", "c", "--scope", scope]),
    ...["../x", "a b", "x.lock", "a..b"].map((id) => ["bad_usage", "create", id]),
    ["bad_usage", "claim"],
    ["bad_ref", "claim", "a", "--worktree", "--base-ref", "mian"],
  ])
    expect([args, await box.refusal(null, "task", ...args)]).toEqual([args, code]);
  expect((await box.json(["task", "list"])).tasks).toMatchObject([{ state: "pending", depends_on: [] }, { id: "b" }]);
});

test("a plan hands its notes and dependencies down, and ends with its subtasks", async () => {
  await using box = new TeamProject();
  await box.create("first");
  await box.create("plan", "--depends-on", "first", "--note", "Keep the API as it is.");
  for (const id of ["one", "two"]) await box.create(id, "--parent", "plan");
  await box.create("after", "--depends-on", "plan");
  expect(await box.ready()).toEqual(["first"]);
  const finish = async (id) => {
    const claimed = await box.json(["task", "claim", id]);
    await box.json(["task", "complete", id, "--in-place"]);
    return claimed;
  };
  await finish("first");
  expect(await box.refusal(null, "task", "claim", "plan")).toBe("is_a_plan");
  expect((await finish("one")).plan.notes).toEqual(["Keep the API as it is."]);
  await box.json(["task", "cancel", "two"]);
  expect(await box.ready()).toEqual(["after"]);
  await box.create("three", "--parent", "plan");
  expect(await box.ready()).toEqual(["three"]);
  expect(await box.json(["task", "cancel", "plan"])).toMatchObject({ dependants: ["after"] });
  expect(await box.stateOf("three")).toBe("cancelled");
});

test("a claim refuses an overlapping scope, and --next passes over it", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api/**/*.ts");
  await box.create("rival", "--scope", "**/user.*", "--priority", "9");
  await box.create("prose", "--scope", "api/**/*.md");
  expect(await box.refusal("t", "task", "claim", "rival")).toBe("scope_conflict");
  expect((await box.as("t", "task", "claim", "--next")).id).toBe("prose");
  expect(await box.refusal("t", "task", "edit", "prose", "--scope", "api")).toBe("scope_conflict");
  expect(await box.refusal("t", "task", "edit", "api", "--scope", "docs")).toBe("owner_mismatch");
  expect(await box.refusal("u", "task", "claim", "--next")).toBe("none_ready");
});

test("tool calls renew a lease; once it has run out, its owner can complete nothing", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api");
  for (let round = 0; round < 2; round++) {
    await box.age(20 * MINUTE);
    await box.call("s", "Read", { file_path: "x" });
  }
  expect(await box.stateOf("api")).toBe("active");
  await box.age(31 * MINUTE);
  expect(await box.mayEdit("t", "api/a.ts")).toBe(true);
  expect(await box.refusal("s", "task", "heartbeat", "api")).toBe("lease_expired");
  await box.as("t", "task", "claim", "api");
  const { owner } = await box.json(["task", "show", "api"]);
  expect(await box.refusal("s", "task", "complete", "api", "--owner", owner)).toBe("owner_mismatch");
  const { refused, context } = await box.call("s", "Write", { file_path: box.path("api/a.ts") });
  expect(refused).toContain(owner);
  expect(context).toContain("Your lease on api ran out");
});

test("from a terminal, names stand for owners, and an attempt fences off an earlier claim", async () => {
  await using box = new TeamProject();
  await box.start(null, "api", "api", "--owner", "ann");
  expect(await box.refusal(null, "task", "complete", "api", "--owner", "bob")).toBe("owner_mismatch");
  expect(await box.refusal("s", "task", "release", "api", "--force")).toBe("owner_mismatch");
  await box.json(["task", "release", "api", "--force"]);
  await box.json(["task", "claim", "api", "--owner", "ann"]);
  expect(await box.refusal(null, "task", "complete", "api", "--owner", "ann", "--attempt", "1")).toBe("stale_attempt");
  expect(await box.json(["task", "complete", "api", "--owner", "ann", "--attempt", "2"])).toMatchObject({
    state: "completed",
  });
});

test("a session starts with its task, and may take over that of one that has ended", async () => {
  await using box = new TeamProject();
  expect((await box.event("s", "SessionStart")).context).toBe("");
  await box.start("s", "api", "api");
  expect((await box.event("s", "SessionStart", { source: "compact" })).context).toContain("api: Do api");
  expect(await box.refusal("t", "task", "claim", "api")).toBe("owner_mismatch");
  await box.event("s", "SessionEnd");
  expect((await box.event("t", "SessionStart")).context).toContain("Left unfinished");
  expect(await box.ready()).toEqual(["api"]);
  expect(await box.as("t", "task", "claim", "--next")).toMatchObject({ actor: "claude-code:t", attempt: 2 });
  expect(await box.json(["control", "snapshot"])).toMatchObject({
    version: 1,
    agents: [{ id: "claude-code:s", ended_at: expect.any(String) }, { tasks: ["api"] }],
    sessions: [{}, { id: "claude-code:t", ended_at: null }],
    tasks: [{ id: "api" }],
    integrations: [],
    messages: [],
  });
});

test("outside git, tasks and ownership work, and a worktree is refused", async () => {
  await using box = new TeamProject({}, { git: false });
  await box.start("s", "api", "api");
  expect(await box.mayEdit("t", "api/a.ts")).toBe(false);
  await box.create("web");
  expect(await box.refusal("t", "task", "claim", "web", "--worktree")).toBe("no_repository");
});

test("a cleared conversation keeps its task", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api");
  await box.event("s", "SessionEnd", { reason: "clear" });
  expect((await box.event("t", "SessionStart", { source: "clear" })).context).toContain("You work under this task");
  expect(await box.mayEdit("t", "api/a.ts")).toBe(true);
});
