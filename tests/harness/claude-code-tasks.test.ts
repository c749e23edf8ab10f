import { expect, test } from "bun:test";
import { TeamProject } from "../support/team-project.ts";
import { acceptTrustDialog, claude, textOf, toolResults } from "./claude-code.ts";

const tool = (name, input = {}) => ({ tool: `mcp__rutter__${name}`, input });
const bash = (command) => ({ tool: "Bash", input: { command } });
const COMMIT = "git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Work";
const args = ["--allowedTools", "Bash,Write"];

async function installed() {
  const box = new TeamProject();
  await box.json(["install", "--components", "guards,tasks"]);
  acceptTrustDialog(box);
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
  const finish = (id) => [bash(COMMIT), tool("task_complete", { id }), tool("task_integrate_enqueue", { id })];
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
  for (let count = 0; count < 2; count++) await box.json(["task", "integrate", "run", "--advance"]);
  expect([box.read("api/new.ts"), box.read("web/new.ts"), box.read("api/a.ts")]).toEqual(["new\n", "new\n", "one\n"]);
  expect((await box.json(["task", "list", "--state", "integrated"])).tasks).toHaveLength(2);
});

test("the builder works in a worktree of its own, with a message beside a refusal; the reviewer can only read", async () => {
  await using box = await installed();
  const workspace = box.path(".worktrees/api");
  const start = (subagent_type) => ({
    tool: "Agent",
    input: { subagent_type, description: "Work", prompt: "api", run_in_background: false },
  });
  const built = await claude(box, "Build.", {
    args,
    replies: [start("rutter-builder")],
    subagentReplies: [
      tool("task_claim", { id: "api", worktree: true }),
      tool("control_message", { task: "api", text: "A note to self." }),
      { tool: "Write", input: { file_path: box.path("api/new.ts"), content: "new\n" } },
      { tool: "Write", input: { file_path: `${workspace}/api/new.ts`, content: "new\n" } },
      bash(`cd ${workspace} && ${COMMIT}`),
      tool("task_complete", { id: "api" }),
    ],
  });
  expect(toolResults(built.subagentRequests[3])[2]).toContain(`is done in ${workspace}`);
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
