import { expect, test } from "bun:test";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ADDS, BROKEN_SUM, CheckedProject, SUM, TRUSTED, testsOf, withChecks } from "../support/checked-project.ts";
import { judged } from "../support/guarded-project.ts";
import { lingerer } from "../support/lingerer.ts";
import { AWS_KEY } from "../support/ruled-project.ts";

const found = async (box) =>
  Object.fromEntries((await box.json(["check", "init", "--print-only"])).added.map(({ name, run }) => [name, run]));

test("HyoDo's and chimera's checks are read, and run only once a person has taken them in", async () => {
  await using box = new CheckedProject({
    ".hyodo/gates.toml":
      'schema = "hyodo.gates/v1"\n[gates.unit]\npillar = "truth"\ncommand = "bun test"\ntimeout = 30',
    "chimera-memory.checks.toml": '[[checks]]\nname = "has sum"\ncommand = ["grep", "-q", "a + b", "src/sum.ts"]',
    ".rutter/config.toml": "# Ours\r\n",
  });
  expect([await found(box), await box.outcome()]).toEqual([
    { unit: "bun test", "has-sum": "grep -q 'a + b' src/sum.ts" },
    "unobserved 2",
  ]);
  await box.json(["check", "init"]);
  expect([await box.outcome(), (await box.json(["check", "init"])).added]).toEqual(["passed 0", []]);
  expect(box.read(".rutter/config.toml")).toStartWith("# Ours\r\n\r\n[checks.unit]\r\n");
});

test("a clone's command waits for trust", async () => {
  await using box = new CheckedProject(withChecks('[checks.own]\nrun = "cp src/sum.ts ../ran"'));
  expect([await box.outcome(), await Bun.file(box.path("../ran")).exists()]).toEqual(["unobserved 2", false]);
  await box.json(["trust"]);
  expect(await box.outcome()).toBe("passed 0");
});

test("modes, links, odd names and submodules are content; line ends that git evens out are not", async () => {
  await using box = new CheckedProject({ ".gitattributes": "*.txt text" });
  await using inner = new CheckedProject();
  box.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", inner.repo, "inner");
  box.write('a "b"\n.txt', "one\r\n");
  const changes = [
    () => chmodSync(box.path("src/sum.ts"), 0o755),
    () => symlinkSync("src", box.path("link")),
    () => box.write("inner/new.ts", ""),
    () => box.git("mv", "link", "moved"),
  ];
  for (const change of changes) {
    expect(await box.outcome("test")).toBe("passed 0");
    box.commit();
    expect(await box.outcome("status", "test")).toBe("passed 0");
    change();
    expect(await box.outcome("status", "test")).toBe("stale 2");
  }
});

test("evidence is a worktree's own, and is kept outside git too", async () => {
  await using box = new CheckedProject();
  await box.outcome();
  box.git("worktree", "add", "--quiet", join(box.base, "other"));
  expect((await box.ask(["check", "status"], { cwd: join(box.base, "other") })).outcome).toBe("unobserved");
  await using loose = new CheckedProject({}, { git: false });
  expect([await loose.outcome(), await loose.outcome("status")]).toEqual(["passed 0", "passed 0"]);
  loose.write("src/sum.ts", BROKEN_SUM);
  expect(await loose.outcome("status")).toBe("stale 2");
});

test("checks run side by side, in the order that they need, and a timeout ends a whole group", async () => {
  const meet = (own, other) =>
    `run = "cp src/sum.ts ../${own}; until cmp -s src/sum.ts ../${other}; do sleep 0.02; done; cmp src/sum.ts ../${own}"\ntimeout = 120`;
  const child = lingerer();
  await using box = new CheckedProject(
    withChecks(`[checks.a]\n${meet("a", "b")}\n[checks.b]\n${meet("b", "a")}\n[checks.c]\nrun = "cmp ../a ../b"\nneeds = ["a", "b"]
      [checks.slow]\nrun = "${child.command}"\ntimeout = 1\n[checks.late]\nrun = "cmp ../a ../b"\nneeds = "slow"`),
    TRUSTED,
  );
  const { code, checks } = await box.ask(["check"]);
  expect([code, checks.map(({ outcome }) => outcome)]).toEqual([
    1,
    ["passed", "passed", "passed", "failed", "unobserved"],
  ]);
  await child.ended();
});

test("a command's output, input and exit code are its own, and the guard sees it", async () => {
  await using box = new CheckedProject();
  expect(
    await box.run(["check", "--", "sh", "-c", "cat; echo aside >&2; exit 7", "--json"], { stdin: "typed" }),
  ).toMatchObject({ code: 7, stdout: "typed", stderr: expect.stringMatching(/^aside\nrutter: failed/) });
  expect([
    await box.outcome("--", "no-such-program"),
    await box.outcome("--expected-failure", "--", "true"),
    await box.outcome("--no-record", "--", "false"),
  ]).toEqual(["unobserved 127", "unobserved 2", "failed 1"]);
  expect((await box.json(["ledger", "log"])).entries).toHaveLength(3);
  for (const command of [
    "rutter check -- git push -f",
    "rutter check -- 'git push -f'",
    "rutter claim lock --falsifier 'git push -f'",
  ])
    expect((await judged(box, command)).rules).toEqual(["force-push"]);
});

test("output is redacted before it is cut, and so is the command", async () => {
  await using box = new CheckedProject({}, { env: { DEPLOY_TOKEN: "plain-looking-words" } });
  const key = `-----BEGIN PRIVATE KEY-----\n${"c2VjcmV0Ym9keQ0123456789abcdef\n".repeat(300)}-----END PRIVATE KEY-----`;
  box.write("../key", key);
  await box.run(["check", "--", "sh", "-c", `cat ../key; echo $DEPLOY_TOKEN ${AWS_KEY} $PWD/src`]);
  const [{ text }] = (await box.json(["ledger", "log"])).entries;
  expect(text.output).toEndWith("[DEPLOY_TOKEN] [AWS access key] src");
  expect(JSON.stringify(text)).not.toMatch(new RegExp(`c2VjcmV0|${AWS_KEY}`));
});

test("JUnit XML gives the counts, but only if this run wrote it", async () => {
  const xml =
    '<testsuites tests="9"><testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite></testsuites>';
  await using box = new CheckedProject(
    {
      ...withChecks('[checks.java]\nrun = "sh run.sh"\njunit = "out/*.xml"'),
      result: xml,
      "run.sh": "mkdir -p out; cp result out/a.xml",
    },
    TRUSTED,
  );
  expect(await box.ask(["check"])).toMatchObject({
    code: 0,
    checks: [{ tests: { passed: 1, failed: 0, skipped: 1 } }],
  });
  box.write("run.sh", "true");
  await Bun.sleep(40);
  expect(await box.outcome()).toBe("unobserved 2");
});

test("a schema and an eval are kinds of check", async () => {
  const cases = [
    { id: 1, input: "a", expected: { id: 1, input: "a" } },
    { id: 2, input: [5], scoring: "custom", expected: { path: "$.input[0]", operator: "gt", value: 4 } },
    { id: 3, input: "c", scoring: "json_path", expected: { path: "$.input", value: "wrong" } },
  ];
  await using box = new CheckedProject(
    {
      ...withChecks(
        '[checks.data]\nschema = "schema.json"\nfiles = "data/"\n[checks.eval]\nrun = "cat"\ndataset = "cases.jsonl"\nmin_pass_rate = 0.6',
      ),
      "schema.json": '{"properties": {"port": {"$ref": "port.json"}}}',
      "port.json": '{"type": "integer"}',
      "data/a.yaml": "port: 80",
      "cases.jsonl": `\ufeff${cases.map((one) => JSON.stringify(one)).join("\r\n\r\n")}`,
    },
    TRUSTED,
  );
  expect(await box.ask(["check"])).toMatchObject({ code: 0, checks: [{}, { tests: { passed: 2, failed: 1 } }] });
  box.write("data/b.json", '{"port": "80"}');
  box.write("cases.jsonl", JSON.stringify(cases[2]));
  expect((await box.ask(["check"])).checks).toMatchObject([
    { outcome: "failed", output: "data/b.json: /port must be integer" },
    { outcome: "failed" },
  ]);
  box.write("schema.json", '{"$ref": "absent.json"}');
  box.write("cases.jsonl", "\n{");
  expect((await box.ask(["check"])).checks).toMatchObject([
    { outcome: "unobserved" },
    { outcome: "unobserved", reason: expect.stringContaining("line 2") },
  ]);
});

test("the report names the changed lines that no test ran, in every format, and a name stays text", async () => {
  await using box = new CheckedProject({
    "package.json": '{"packageManager": "bun@1", "scripts": {"test": "bun test --coverage --coverage-reporter=lcov"}}',
    "src/sum.ts": `${SUM}export function old() {\n  return 0;\n}\n`,
  });
  box.write("src/sum.ts", `${box.read("src/sum.ts")}export function unused(a) {\n  const b = a * 2;\n  return b;\n}\n`);
  box.write("src/<script>|[x](y) @me.ts", "export {};");
  await box.outcome();
  const { files } = await box.json(["report"]);
  expect(files.map(({ state, untested }) => [state, untested])).toEqual([
    ["dark", "all"],
    ["verified", [[5, 7]]],
  ]);
  for (const name of ["PR_EVIDENCE.md", "x.html", "x.sarif", "x.json"])
    await box.json(["report", "--output", name, "--fail-on", "stale"]);
  expect(Bun.markdown.html(box.read("PR_EVIDENCE.md"))).toContain("<td>src/&lt;script&gt;|[x](y) @\u200bme.ts</td>");
  expect(box.read("x.html")).toMatch(/&lt;script&gt;[\s\S]*no test ran lines 5-7[\s\S]*evidence, not proof/);
  expect(JSON.parse(box.read("x.sarif")).runs[0].results.at(-1).locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "src/sum.ts" },
    region: { startLine: 5 },
  });
  box.write("../summary", "earlier\n");
  expect(
    (
      await box.run(["report", "--format", "github-summary", "--fail-on", "untested"], {
        env: { GITHUB_STEP_SUMMARY: box.path("../summary") },
      })
    ).code,
  ).toBe(1);
  expect(box.read("../summary")).toStartWith(
    "earlier\n### Needs a look: 1 of 2 changed files not verified; 1 file has untested lines\n",
  );
});

test("the report starts at the merge base, and puts what fails first", async () => {
  await using box = new CheckedProject(
    withChecks(
      '[checks.src]\nrun = "bun test"\ninputs = "src"\n[checks.docs]\nrun = "grep -r x docs"\ninputs = "docs"',
    ),
    TRUSTED,
  );
  box.git("switch", "--quiet", "main");
  box.write("theirs.txt", "");
  box.commit();
  box.git("switch", "--quiet", "work");
  box.write("docs/a.md", "x");
  box.commit();
  box.write("loose.txt", "");
  box.write("src/sum.ts", BROKEN_SUM);
  await box.outcome();
  expect(Object.entries(await box.states())).toEqual([
    ["src/sum.ts", "failed"],
    ["loose.txt", "dark"],
    ["docs/a.md", "verified"],
  ]);
});

test("a failure that scrolls out of the output is still named, wherever runs are shown", async () => {
  const passing = Array.from({ length: 300 }, (_, at) => `test("error ${at} is handled as it should be", () => {});`);
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM, "src/sum.test.ts": testsOf(ADDS, ...passing) });
  const name = "src/sum.test.ts > adds";
  const { stdout } = await box.run(["check"]);
  expect(stdout).toContain(
    `Failed: ${name}\n      expect(received).toBe(expected)\n      Expected: 3\n      Received: -1`,
  );
  const [{ failing, runs }] = (await box.json(["check", "history"])).checks;
  expect(failing).toEqual([name]);
  expect((await box.run(["ledger", "show", String(runs[0].seq)])).stdout).toContain(`Failed: ${name}`);
  expect((await box.json(["preflight", "."])).failures[0].error).toStartWith(`${name}: expect(received)`);
});

test("preflight quotes what went wrong, and not a count of no errors", async () => {
  await using box = new CheckedProject();
  await box.run([
    "check",
    "--",
    "sh",
    "-c",
    "echo '✖ 1 problem (0 errors, 1 warning)'; echo Too many warnings; exit 1",
  ]);
  expect((await box.json(["preflight", "."])).failures[0].error).toBe("Too many warnings");
});
