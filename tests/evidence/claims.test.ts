import { expect, test } from "bun:test";
import {
  ADDS,
  BROKEN_SUM,
  CheckedProject,
  SUM,
  TRUSTED,
  testsOf,
  withChecks,
  ZERO,
} from "../support/checked-project.ts";
import { SUBAGENT } from "../support/ruled-project.ts";

const LOCK = ["claim", "lock", "--intent", "Make sum add", "--scope-path", "src", "--falsifier", "test"];
const settled = async (box, ...args) => {
  const { code, status } = await box.ask(["claim", "settle", ...args]);
  return `${status} ${code}`;
};

test("a claim is contradicted, then drifts, then holds; what was changed before the lock is no drift", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM });
  box.write("earlier.txt", "not committed");
  expect((await box.json([...LOCK, "--dry-run"])).id).toBeNull();
  const { id, falsifiers } = await box.json(LOCK);
  expect([falsifiers[0].outcome, await settled(box)]).toEqual(["failed", "contradicted 1"]);
  box.write("src/sum.ts", SUM);
  box.write("stray.txt", "");
  box.commit();
  expect(await box.ask(["claim", "settle"])).toMatchObject({ code: 1, status: "scope_drift", drift: ["stray.txt"] });
  expect((await box.json(["report"])).files[0]).toMatchObject({ path: "stray.txt", drift: true });
  box.git("rm", "--quiet", "stray.txt");
  expect([await settled(box, id), (await box.json(["claim", "list"])).claims]).toMatchObject([
    "validated 0",
    [{ id, status: "validated" }],
  ]);
  box.write("src/sum.ts", BROKEN_SUM.replace("-", "*"));
  expect((await box.json(["claim", "show"])).status).toBe("unsettled");
});

test("a validated claim stays so after later edits, for as long as the project's checks pass", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM });
  await box.json([...LOCK.slice(0, -1), "bun test -t adds"]);
  box.write("src/sum.ts", SUM);
  expect(await settled(box)).toBe("validated 0");
  box.write("src/more.ts", "");
  const status = async () => (await box.json(["report"])).claims[0].status;
  expect([await status(), await box.outcome(), await status()]).toEqual(["unsettled", "passed 0", "validated"]);
  box.write("later.ts", "");
  expect(await settled(box)).toBe("validated 0");
});

test("a test that is written after the lock counts once it is seen to fail, and tidying tests weakens nothing", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM, "src/sum.test.ts": testsOf(ZERO) });
  await box.json([...LOCK.slice(0, -1), "bun test src/new.test.ts"]);
  box.write("src/new.test.ts", testsOf(ADDS));
  expect(await box.outcome("--expected-failure", "--", "bun", "test", "src/new.test.ts")).toBe("failed 1");
  box.write("src/sum.ts", SUM);
  box.git("rm", "--quiet", "src/sum.test.ts");
  box.write("src/moved.test.ts", testsOf("test('zero, renamed', () => {\n  expect(\n    sum(1, 0),\n  ).toBe(1)\n})"));
  expect(await settled(box)).toBe("validated 0");
});

test("a claim comes from chimera's file or environment too, and a bad one names its fault", async () => {
  await using box = new CheckedProject();
  box.write(
    "../claim.toml",
    '\ufeffintent = "From a file"\r\nscope_path = "src"\r\n[[falsifiers]]\r\ncommand = ["bun", "test", "-t", "a b"]\r\n[[must_not_break]]\r\ncommand = ["true"]',
  );
  expect((await box.json(["claim", "validate", "--from-file", "../claim.toml", "--intent", "Flags win"])).spec).toEqual(
    { intent: "Flags win", scope_path: ["src"], falsifiers: ["bun test -t 'a b'"], must_not_break: ["true"] },
  );
  const env = { CHIMERA_INTENT: "From outside", CHIMERA_SCOPE_PATH: ".", CHIMERA_FALSIFIERS_JSON: '[["echo", "ok"]]' };
  expect((await box.json(["claim", "validate", "--auto"], { env })).warnings).toHaveLength(3);
  expect([
    (await box.run(["claim", "validate", "--intent", "x"])).code,
    (await box.run([...LOCK, "--scope-path", "../elsewhere"])).code,
  ]).toEqual([1, 2]);
});

test("parallel agents keep their own claims, and neither is blamed for the other's files", async () => {
  await using box = new CheckedProject();
  await box.json(["install", "--components", "guards,evidence"]);
  const agents = { a: SUBAGENT, b: { ...SUBAGENT, agent_id: "b1" } };
  for (const [name, agent] of Object.entries(agents))
    await box.shell(
      `rutter claim lock --intent ${name} --scope-path ${name} --falsifier 'grep -qs done ${name}/x'`,
      agent,
    );
  for (const [name, agent] of Object.entries(agents)) expect(await box.edit(`${name}/x`, "done", agent)).toBe("");
  for (const agent of Object.values(agents)) {
    expect((await box.shell("cp src/sum.ts ../scratch; : > src/../src/none.tmp; rm src/none.tmp", agent)).context).toBe(
      "",
    );
    expect(
      (
        await box.fire({
          hook_event_name: "PreToolUse",
          tool_name: "Bash",
          tool_input: { command: "bun run gen > src/out.ts" },
          ...agent,
        })
      ).context,
    ).toContain("src/out.ts is outside the scope");
    expect(await box.shell("rutter claim settle", agent)).toMatchObject({ code: 0 });
  }
  expect((await box.json(["claim", "list"])).claims.map(({ actor, status }) => [actor, status])).toEqual([
    ["claude-code:s:b1", "validated"],
    ["claude-code:s:a1", "validated"],
  ]);
  expect(await box.edit("src/free.ts", "", agents.a)).toBe("");
});

test("an agent's command is never run by the server or for someone else, nor past the guard", async () => {
  await using box = new CheckedProject();
  await using server = await box.mcp({
    args: ["--components", "evidence", "--allow-execute"],
    env: { CLAUDE_CODE_SESSION_ID: "s" },
  });
  const locked = await server.call("claim_lock", {
    intent: "x",
    scope_path: ["src"],
    falsifiers: ["cp src/sum.ts ../ran"],
  });
  expect((await server.call("claim_settle", {})).text).toContain("unsettled");
  expect(await settled(box, /clm_\w+/.exec(locked.text)[0])).toBe("unsettled 2");
  expect(await Bun.file(box.path("../ran")).exists()).toBe(false);
  box.write("../claim.toml", 'intent = "x"\nscope_path = "src"\nfalsifiers = ["sed -i s/a/b/ src/sum.ts"]');
  expect((await box.json(["claim", "lock", "--from-file", "../claim.toml"])).falsifiers[0].reason).toContain(
    "shell-edit",
  );
  expect(box.read("src/sum.ts")).toBe(SUM);
});

test("the agent's own runs are evidence, unless their end is hidden, or they are filtered or in the background", async () => {
  await using box = new CheckedProject({
    "package.json":
      '{"packageManager": "bun@1", "scripts": {"test": "bun test", "lint": "grep -q sum src/sum.ts && tsc --version"}}',
  });
  await box.edit("src/sum.ts", BROKEN_SUM);
  await box.shell("bun test 2>&1 | tail", { model: "big-1" });
  expect(await box.outcome("status", "test")).toBe("failed 1");
  await box.edit("src/sum.ts", `${SUM}\n`);
  for (const command of [
    "bun test 2>&1 | head -2",
    "bun test -t zero",
    "cd src && bun test",
    "bun test >/dev/null 2>&1; true",
  ])
    await box.shell(command);
  await box.shell("bun test", {}, { run_in_background: true });
  expect(await box.outcome("status", "test")).toBe("unobserved 2");
  await box.shell("bun run lint && CI=1 nice -n 5 bun run test 2>&1", { ...SUBAGENT, model: "big-1" });
  expect(await box.outcome("status")).toBe("passed 0");
  await box.shell("rutter check -- bun test");

  const { checks, agents, models } = await box.json(["ledger", "stats"]);
  expect([checks[0], agents.map(({ name }) => name), models[0].name]).toMatchObject([
    { name: "test", passed: 2, failed: 1, repairs: 1, pass_rate: null },
    ["claude-code", "claude-code/builder"],
    "big-1",
  ]);
  await box.remember("Keep src/sum.ts free of rounding", "Callers round.");
  expect(await box.json(["preflight", "--from-git"])).toMatchObject({
    failures: [{ fixed_by: ["src/sum.ts"] }],
    memories: [{ gist: expect.stringContaining("rounding") }],
    checks: [{}, {}],
  });
  expect((await box.json(["preflight", "docs"])).failures).toEqual([]);
});

test("a turn is held once for this session's unchecked edits, by any tool, and for no one else's", async () => {
  await using box = new CheckedProject();
  box.write("src/person.ts", "");
  await Bun.sleep(400);
  await box.shell("bun --version");
  expect(await box.stop()).toEqual({});

  await box.edit("src/sum.ts", `${SUM}\n`);
  expect([await box.stop({ session_id: "other" }), await box.stop()]).toEqual([
    {},
    { decision: "block", reason: expect.stringMatching(/You changed src\/sum.ts,[\s\S]*Run `rutter check test`/) },
  ]);
  expect([await box.stop({ stop_hook_active: true }), await box.stop()]).toEqual([
    { systemMessage: expect.stringContaining("test is unobserved") },
    {},
  ]);

  await box.shell(
    "cp src/sum.ts src/copy.ts && git add src/copy.ts && git -c user.name=a -c user.email=a@b commit -qm x",
  );
  expect((await box.stop()).reason).toContain("src/copy.ts");
  await box.shell("rutter check");
  expect([await box.stop({ stop_hook_active: true }), box.read(".git/rutter/evidence/PR_EVIDENCE.md")]).toEqual([
    {},
    expect.stringContaining("| verified | `src/copy.ts`"),
  ]);
});

test("a claim locks on the first prompt, holds the turn when contradicted, and its prompt reaches no report", async () => {
  await using box = new CheckedProject(withChecks('[claims]\nlock_on_prompt = true\nscope_path = "src"'), TRUSTED);
  await box.json(["install", "--components", "guards,evidence"]);
  await box.fire({ hook_event_name: "SessionStart" }, "hook");
  for (const prompt of ["hi", "Rework the secret-project sum", "And another thing entirely"])
    await box.fire({ hook_event_name: "UserPromptSubmit", prompt }, "hook");
  expect((await box.json(["claim", "list"])).claims).toMatchObject([{ intent: "Rework the secret-project sum" }]);
  expect(await box.edit("README.md", "")).toContain("README.md is outside the scope");
  await box.fire({
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "git push --force secret-project" },
  });
  await box.edit("src/sum.ts", BROKEN_SUM);
  await box.shell("bun test");
  expect((await box.stop()).reason).toContain("contradicted");
  expect((await box.fire({ hook_event_name: "SessionStart", source: "compact" }, "hook")).context).toContain(
    "is still open (contradicted)",
  );
  await box.fire({ hook_event_name: "SessionEnd" }, "hook");

  expect(await box.json(["receipt"])).toMatchObject({
    session: "claude-code:s",
    outcome: "failed",
    tool_calls: 4,
    denials: ["force-push"],
    ended_at: expect.any(String),
  });
  expect((await box.json(["report"])).denials).toEqual([{ rule: "force-push", count: 1 }]);
  await box.json(["bundle", "create", "../bundle"]);
  const bundle = [...new Bun.Glob("*").scanSync(box.path("../bundle"))].map((name) => box.read(`../bundle/${name}`));
  expect([...bundle, box.read(".git/rutter/evidence/PR_EVIDENCE.md")].join()).not.toContain("secret-project");
  expect((await box.ask(["bundle", "inspect", "../bundle"])).code).toBe(0);
});

test("a falsifier that passes once only tests have changed is weakened", async () => {
  await using box = new CheckedProject({
    "src/sum.ts": BROKEN_SUM,
    "src/sum.test.ts": testsOf("const WANTED = 3;", ADDS.replace("(3)", "(WANTED)")),
  });
  await box.json(LOCK);
  box.write("src/sum.test.ts", box.read("src/sum.test.ts").replace("= 3", "= -1"));
  expect(await settled(box)).toBe("weakened 1");
});

test("locking again widens a claim, and keeps its failure and its tests", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM });
  await box.json(LOCK);
  box.write("src/sum.ts", SUM);
  box.write("README.md", "");
  box.write("src/sum.test.ts", testsOf(ADDS));
  await box.json([...LOCK, "--scope-path", "."]);
  expect(await settled(box)).toBe("weakened 1");
  box.git("checkout", "src/sum.test.ts");
  expect([await settled(box), (await box.json(["report"])).claims.length]).toEqual(["validated 0", 1]);
});

test("a deletion holds the turn, a folder of all the tests is a whole run, and a run that never began is none", async () => {
  await using box = new CheckedProject({ "src/extra.ts": "" });
  await box.outcome();
  await box.shell("rm src/extra.ts");
  expect((await box.stop()).reason).toContain("src/extra.ts");
  await box.shell("bun test src/");
  await box.shell("test -e absent && bun test");
  expect([await box.outcome("status"), await box.stop()]).toEqual(["passed 0", {}]);
});

test("a word that is neither a check nor a program is pointed out", async () => {
  await using box = new CheckedProject();
  const args = ["--intent", "Fix it", "--scope-path", "src", "--falsifier", "test", "--must-not-break", "typechek"];
  expect((await box.ask(["claim", "validate", ...args])).warnings).toEqual([
    expect.stringContaining("`typechek` is neither"),
  ]);
});
