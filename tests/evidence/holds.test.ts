// Loops, `ran-since-edit` and a turn's own edits all hold the turn through one mechanism.
import { expect, test } from "bun:test";
import { CheckedProject, SUM, TRUSTED, withChecks } from "../support/checked-project.ts";
import { toolCall } from "../support/guarded-project.ts";
import { guardrail, SUBAGENT } from "../support/ruled-project.ts";
import { BINARY } from "../support/sandbox.ts";

const mustRun = (command) =>
  withChecks(guardrail("tested", `check = "ran-since-edit"\non = "src/"\nmust_run = "${command}"`));

const fire = (box, components, payload) =>
  box.hook({ session_id: "s", ...payload }, { binary: `${BINARY}-hook`, args: ["--components", components] });
const stopWith = async (box, components, more) =>
  (await fire(box, components, { hook_event_name: "Stop", ...more })).output;

test("three that want the same check make one message, and `rutter check` answers them all", async () => {
  await using box = new CheckedProject(mustRun("bun test"));
  await box.json(["loop", "start"]);
  await box.edit("src/sum.ts", `${SUM}\n`);
  expect((await stopWith(box, "all")).reason.split("\n")).toEqual([
    "Rutter: run the checks before you finish.",
    "Loop 1 of 5: go on until there is a pass of test.",
    expect.stringContaining("src/sum.ts has changed since `bun test` last ran and passed"),
    expect.stringContaining("You changed src/sum.ts"),
    expect.stringMatching(/^unobserved test: /),
    "Run `rutter check test`.",
    "If you cannot, tell the user what is unchecked.",
  ]);
  await box.outcome();
  expect(await stopWith(box, "guards")).toEqual({});
  expect(await stopWith(box, "all")).toEqual({ systemMessage: "Rutter: the loop is over, and test passed." });
});

test("taking an edit back satisfies a rule whose command is no check", async () => {
  await using box = new CheckedProject({ ...mustRun("sh own.sh"), "own.sh": "" });
  await box.edit("src/sum.ts", `${SUM}\n`);
  await box.shell("sh own.sh");
  await Bun.sleep(5);
  await box.edit("src/sum.ts", `${SUM}\n\n`);
  expect((await stopWith(box, "guards")).decision).toBe("block");
  await box.edit("src/sum.ts", `${SUM}\n`);
  expect(await stopWith(box, "guards")).toEqual({});
});

test("a subagent is held for another worktree, and its parent for their own", async () => {
  await using box = new CheckedProject(mustRun("bun test"), TRUSTED);
  await box.outcome();
  box.git("worktree", "add", "--quiet", "../other");
  const end = (more) => box.stop({ hook_event_name: "SubagentStop", ...SUBAGENT, ...more });
  await box.edit("../other/src/sum.ts", `${SUM}\n`, SUBAGENT);
  expect(await box.stop()).toEqual({});
  expect((await end()).reason).toMatch(/\(tested\)[\s\S]*Run `rutter check test` in \S+\/other\./);
  await box.shell("cd ../other && bun test 2>&1 | tail", SUBAGENT);
  expect(await end()).toEqual({});
  await box.edit("../other/src/sum.ts", SUM.replace("a + b", "b + a"));
  expect([await end(), (await box.stop()).decision]).toEqual([{}, "block"]);
});

test("a person's save during a command is not the agent's edit, where the command says what it changes", async () => {
  await using box = new CheckedProject();
  await box.outcome();
  box.write("../lib/sum.ts", "");
  const blamesFor = async (command, file) => {
    const call = toolCall(box.repo, "Bash", { command }, { tool_use_id: crypto.randomUUID() });
    await fire(box, "evidence", call);
    box.write(file, command);
    await fire(box, "evidence", { ...call, hook_event_name: "PostToolUse", tool_response: { stdout: "" } });
    return (await stopWith(box, "evidence", { stop_hook_active: true })).systemMessage !== undefined;
  };
  const commands = {
    "sleep 9; mkdir out; echo a > notes.txt": false,
    "bun test 2>&1 | tail": false,
    "cp package.json src/sum.ts": true,
    "cp -r ../lib/. src": true,
    "mv ../sum.ts src": true,
    "git ls-files | xargs sed -i s/a/b/": true,
    "bun run generate": true,
  };
  for (const [command, isBlamed] of Object.entries(commands))
    expect([command, await blamesFor(command, "src/sum.ts")]).toEqual([command, isBlamed]);
});

test("a session opens with one line about checks, and with none where there are none", async () => {
  await using box = new CheckedProject();
  const opening = async () => (await fire(box, "evidence", { hook_event_name: "SessionStart" })).context;
  expect(await opening()).toMatch(/^<rutter-evidence>\n(?!.*claim).*rutter check --changed.*\n<\/rutter-evidence>$/);
  box.git("rm", "--quiet", "package.json");
  expect(await opening()).toBe("");
});

test("a linter that no task runs holds a turn only once it has been run, or where nothing else reads the edit", async () => {
  const files = { "go.mod": "module m\n\ngo 1.19\n", "a.go": "package m\n" };
  const heldFor = async (box) => {
    await box.edit("a.go", `${box.read("a.go")}\n`);
    return /Run `rutter check (.*)`/.exec((await stopWith(box, "all")).reason)[1];
  };
  await using box = new CheckedProject({ ...files, "a_test.go": "package m\n" }, { bare: true });
  expect(await heldFor(box)).toBe("go-test");
  expect(await box.outcome("go-vet")).toBe("passed 0");
  expect(await heldFor(box)).toBe("go-test go-vet");

  await using untested = new CheckedProject({ "tsconfig.json": "{}", "a.ts": "" }, { bare: true });
  await untested.edit("a.ts", "\n");
  expect((await stopWith(untested, "all")).reason).toContain("Run `rutter check typecheck`");
});
