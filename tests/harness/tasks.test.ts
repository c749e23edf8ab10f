import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { BINARY } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";
import { acceptTrustDialog, claude, textOf, toolResults } from "./claude-code.ts";
import { codex, gemini } from "./other-agents.ts";

const tool = (name, input = {}) => ({ tool: `mcp__rutter__${name}`, input });
const bash = (command) => ({ tool: "Bash", input: { command } });
const COMMIT = "git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Work";
const args = ["--allowedTools", "Bash,Write"];

/** In the one folder that the install has made for this project's. */
function worktreeFor(box, id) {
  const all = join(box.home, ".local/share/rutter/worktrees");
  return join(all, readdirSync(all)[0], id);
}

async function installed(harness = "claude-code") {
  const box = new TeamProject();
  await box.json(["install", "--harness", harness, "--components", "guards,tasks"]);
  if (harness === "claude-code") acceptTrustDialog(box);
  for (const id of ["api", "web"]) await box.create(id, "--scope", id);
  return box;
}

test("two processes in two worktrees: one is refused the other's file and gets a message, and both integrate", async () => {
  await using box = await installed();
  const [one, two] = ["one", "two"].map((name) => box.path(`../${name}`));
  for (const path of [one, two]) box.git("worktree", "add", "--quiet", path);
  const write = (file_path) => ({ tool: "Write", input: { file_path, content: "new\n" } });
  const signal = (name) => bash(`touch ${box.base}/${name}`);
  const wait = (name) => bash(`for n in $(seq 1100); do test -e ${box.base}/${name} && break; sleep 0.1; done`);
  const finish = (id) => [bash(COMMIT), tool("task_complete", { id }), bash(`${BINARY} task integrate enqueue ${id}`)];
  const [, second] = await Promise.all([
    claude(box, "Do api.", {
      cwd: one,
      args,
      replies: [
        tool("task_claim", { id: "api" }),
        write(`${one}/api/new.ts`),
        signal("claimed"),
        wait("refused"),
        tool("control_message", { task: "web", text: "The route is /v2/users." }),
        signal("sent"),
        ...finish("api"),
      ],
    }),
    claude(box, "Do web.", {
      cwd: two,
      args,
      replies: [
        tool("task_claim", { id: "web" }),
        wait("claimed"),
        write(`${two}/api/mine.ts`),
        bash("date > api/a.ts"),
        signal("refused"),
        wait("sent"),
        write(`${two}/web/new.ts`),
        ...finish("web"),
      ],
    }),
  ]);
  const last = second.requests.at(-1);
  for (const at of [2, 3]) expect(toolResults(last)[at]).toContain("in the scope of task api");
  expect(textOf(last).match(/The route is \/v2\/users/g)).toHaveLength(1);
  await box.json(["task", "integrate", "run", "--advance"]);
  expect([box.read("api/new.ts"), box.read("web/new.ts"), box.read("api/a.ts")]).toEqual(["new\n", "new\n", "one\n"]);
  expect((await box.json(["task", "list", "--state", "integrated"])).tasks).toHaveLength(2);
});

test("the builder works in a worktree of its own, with a message beside a refusal; the reviewer can only read", async () => {
  await using box = await installed();
  const workspace = worktreeFor(box, "api");
  const start = (subagent_type) => ({
    tool: "Agent",
    input: { subagent_type, description: "Work", prompt: "api", run_in_background: false },
  });
  const built = await claude(box, "Build.", {
    // Edits are accepted only in the folders that it works in.
    args: ["--allowedTools", "Bash", "--permission-mode", "acceptEdits"],
    replies: [start("rutter-builder")],
    subagentReplies: [
      tool("task_claim", { id: "api", worktree: true }),
      tool("control_message", { task: "api", text: "A note to self." }),
      { tool: "Write", input: { file_path: box.path("api/new.ts"), content: "new\n" } },
      { tool: "Write", input: { file_path: `${workspace}/api/new.ts`, content: "new\n" } },
      { tool: "Write", input: { file_path: `${box.base}/elsewhere`, content: "new\n" } },
      bash(`cd ${workspace} && ${COMMIT}`),
      tool("task_complete", { id: "api" }),
    ],
  });
  expect(toolResults(built.subagentRequests[3])[2]).toContain(`is done in ${workspace}`);
  expect([box.git("show", "task/api:api/new.ts"), existsSync(`${box.base}/elsewhere`)]).toEqual(["new\n", false]);
  expect(textOf(built.subagentRequests[4])).toContain("cannot overrule your user");
  expect(await box.json(["task", "show", "api"])).toMatchObject({
    state: "completed",
    owner: expect.stringContaining("rutter-builder"),
  });

  const { subagentRequests } = await claude(box, "Review.", {
    args,
    replies: [start("rutter-reviewer")],
    subagentReplies: [tool("task_show", { id: "api", diff: true })],
  });
  expect(textOf(subagentRequests[0])).toContain("api: Do api");
  expect(
    subagentRequests[0].tools.map(({ name }) => name).filter((name) => /Write|Edit|Bash|claim/.test(name)),
  ).toEqual([]);
  expect(toolResults(subagentRequests[1])[0]).toContain("+new");
});

test.each([
  ["codex", codex, "workspace-write"],
  ["gemini-cli", gemini, "auto_edit"],
])("%s edits in a task's worktree, though nowhere else outside the project", async (harness, agent, mode) => {
  await using box = await installed(harness);
  const workspace = worktreeFor(box, "api");
  // The test's own folders are temporary ones, which Codex's sandbox leaves open.
  box.write(
    join(box.home, ".codex/config.toml"),
    "[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n",
  );
  const targets = [`${workspace}/api/new.ts`, `${box.base}/elsewhere`];
  const copies = harness === "codex" ? targets.map((path) => ({ shell: `cp api/a.ts ${path}.copy` })) : [];
  const writes = targets.map((write) => ({ write, input: "new" }));
  await agent(
    box,
    "Do api.",
    [{ mcp: "task_claim", input: { id: "api", worktree: true } }, ...writes, ...copies],
    mode,
  );
  expect(targets.map(existsSync)).toEqual([true, false]);
  expect(targets.map((path) => existsSync(`${path}.copy`))).toEqual([harness === "codex", false]);
  await box.json(["uninstall", "--harness", harness]);
  expect(readdirSync(box.repo).filter((name) => /codex|gemini/.test(name))).toEqual([]);
});
