import { expect, test } from "bun:test";
import { guardrail, NO_CONSOLE, RuledProject } from "../support/ruled-project.ts";
import { claude, textOf, toolResults } from "./claude-code.ts";

const bash = (command) => ({ tool: "Bash", input: { command } });

test.each(["guards", "both"])(
  "with %s: a breadcrumb, a banned command, a shell write undone and a commit refused",
  async (components) => {
    await using box = new RuledProject(
      `${NO_CONSOLE}[packs.git]
    [breadcrumbs.source]\nat = "touch"\non = "src/"\ntext = "Mind the start-up order."
    ${guardrail("no-touch", 'check = "ban-commands"\ncommands = "touch"')}`,
      { "generate.sh": "echo 'console.log(1)' >> src/app.ts; exit $1" },
    );
    await box.json(["install", "--components", components]);
    await box.json(["rules", "init", "--empty"]);
    Object.assign(box.env, box.committing());
    const { requests } = await claude(box, "Get on with it.", {
      args: ["--allowedTools", "Bash,Read"],
      replies: [
        bash("cat src/app.ts"),
        bash("touch made"),
        bash("sh generate.sh 0"),
        bash("sh generate.sh 1"),
        bash("git commit --allow-empty -m 'Did things'"),
      ],
    });

    expect(textOf(requests[5]).match(/Mind the start-up order/g)).toHaveLength(1);
    expect([toolResults(requests[2])[1], await box.exists("made")]).toEqual([
      expect.stringContaining("Rutter (no-touch)"),
      false,
    ]);
    expect([textOf(requests[4]).match(/src\/app\.ts was put back/g).length, box.read("src/app.ts")]).toEqual([
      2,
      "start();\n",
    ]);
    expect(toolResults(requests[5])[4]).toContain("Rutter refused the commit");
    expect(box.git("log", "-1", "--format=%s")).toBe("Add files\n");
  },
);

test("a subagent meets the rules for its type, a policy meets any tool, and the turn is held once", async () => {
  await using box = new RuledProject(
    `[policy]\nask_tools = "WebSearch"\n[packs.roles]\nread_only = "general-purpose"\n${guardrail("tested", 'check = "ran-since-edit"\nmust_run = "make test"')}`,
  );
  await box.json(["install", "--components", "guards"]);
  const write = (file) => ({ tool: "Write", input: { file_path: box.path(file), content: "new" } });
  const { requests, subagentRequests } = await claude(box, "Get on with it.", {
    args: ["--allowedTools", "Write,Agent,WebSearch"],
    replies: [
      {
        tool: "Agent",
        input: {
          description: "Look",
          prompt: "Look around.",
          subagent_type: "general-purpose",
          run_in_background: false,
        },
      },
      { tool: "WebSearch", input: { query: "anything" } },
      write("mine.txt"),
    ],
    subagentReplies: [write("theirs.txt")],
  });
  expect(toolResults(subagentRequests[1])[0]).toContain("roles.read-only");
  expect([await box.exists("theirs.txt"), await box.exists("mine.txt")]).toEqual([false, true]);
  expect(textOf(requests.at(-1))).toContain("policy.ask_tools");
  expect(textOf(requests.at(-1))).toContain("mine.txt has changed since `make test`");
  expect(requests).toHaveLength(5);
});
