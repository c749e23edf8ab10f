import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { stepsFor } from "../../src/features/evidence/checks/matching.ts";
import { passedSteps } from "../../src/features/evidence/checks/outcomes.ts";
import { readCommand } from "../../src/features/evidence/checks/reading.ts";
import { ADDS, BROKEN_SUM, CheckedProject, SUM, testsOf, ZERO } from "../support/checked-project.ts";
import { holds } from "../support/property.ts";
import { runProcess, Sandbox } from "../support/sandbox.ts";

const scripts = (own, more) => JSON.stringify({ packageManager: "bun@1", ...more, scripts: own });
const PROJECT = {
  "package.json": scripts({ test: "bun test", lint: "sh lint.sh", ci: "bun run lint && bun run test" }),
  "lint.sh": "! grep -rq debugger src\n",
  Makefile: "all-of-it:\n\tbun run test\n",
  ".gitignore": "*.log\n",
};
const FIRST_STATUS = `\${PIPESTATUS[0]}`;
const passedIn = async (box) =>
  (await box.ask(["check", "status"])).checks.flatMap(({ name, outcome }) => (outcome === "passed" ? name : [])).sort();

test("each shape of a command counts for what it shows, and for no more", async () => {
  await using box = new CheckedProject(PROJECT);
  await box.outcome();
  const shapes = {
    "bun test 2>&1 | tail -20": ["test"],
    "bun run test 2>&1 | tail -4": ["test"],
    "bun test 2>&1 | head -50": ["test"],
    "bun test 2>&1 | grep -v '^$' | tee out.log | tail": ["test"],
    "bun test > out.log 2>&1; tail -1 out.log": ["test"],
    'bun test 2>&1 | tail; echo "exit $?"; ls': ["test"],
    "bun test; git status --short | head -5; git log --oneline -3": ["test"],
    "cd src && bun run test || exit": ["test"],
    'bun run lint; echo "exit: $?"': ["lint"],
    [`bun run lint 2>&1 | tail -3; echo "exit=${FIRST_STATUS}"`]: ["lint"],
    [`bun run lint | tail; true | tail; echo "${FIRST_STATUS}"`]: [],
    [`true | bun run lint; echo "${FIRST_STATUS}"`]: [],
    "bun run lint && bun test": ["lint", "test"],
    "bun run ci 2>&1 | tail": ["lint", "test"],
    "(bun run lint && make all-of-it) 2>&1 | tail": ["lint", "test"],
    "bun test sum && echo --- && bun test": ["test"],
    "bun test && false": ["test"],
    "bun run lint && bun test src/": ["lint", "test"],
    "set -o pipefail; bun run lint | tail": ["lint"],
    "bun test sum 2>&1 | tail -5; echo ---; bun test 2>&1 | tail -5; echo ---; cat lint.sh": ["test"],
    "bun test sum 2>&1 | tail -5; echo ---; false && bun test 2>&1 | tail -5": [],
    "bun run lint | tail": [],
    "bun test 2>&1 | head -3": [],
    "bun test 2>&1 | grep pass": [],
    "bun test 2>/dev/null | tail": [],
    "bun test -t zero 2>&1 | tail": [],
    "command -v no-such-tool || exit 0; bun run lint": [],
    "if false; then bun run lint; fi": [],
    "(set -e; bun run lint; true) && true": [],
    "set -e; { bun run lint && true; }; true": [],
    "false && bun test; cat out.log": [],
    "mv src/sum.ts sum.ts && mv sum.ts src && bun test": [],
  };
  const found = {};
  for (const command of Object.keys(shapes)) {
    box.write("src/sum.ts", `${SUM}// ${Object.keys(found).length}\n`);
    await Bun.sleep(5);
    await box.shell(command);
    found[command] = await passedIn(box);
  }
  expect(found).toEqual(shapes);
});

test("a run whose summary was cut off is told once how to count, and one that failed in view is not", async () => {
  await using box = new CheckedProject(PROJECT);
  await box.json(["check", "--", "true"]);
  expect((await box.shell("bun test 2>&1 | head -3")).told).toContain("end it with `2>&1 | tail -20`");
  expect((await box.shell("bun test 2>&1 | head -3")).told).toBe("");
  expect((await box.shell("bun test sum && bun test")).told).toContain("put `echo ---` between them");
  expect((await box.shell("(bun test sum; bun test) 2>&1 | tail -20")).told).toContain("set -o pipefail");
  box.write("src/sum.ts", BROKEN_SUM);
  expect((await box.shell("bun run lint && bun test 2>&1 | tail")).told).toBe("");
  expect((await box.ask(["check", "status"])).checks).toMatchObject([
    { name: "test", outcome: "failed" },
    { name: "lint", outcome: "passed" },
  ]);
});

test("tasks are followed to what they run", async () => {
  await using box = new Sandbox({ model: false, git: false });
  for (const [file, text] of Object.entries({
    "package.json": scripts(
      { test: "run-s test:*", "test:a": "vitest run", "test:b": "tsc" },
      { workspaces: ["packages/*"] },
    ),
    "packages/api/package.json": scripts({ test: "jest" }, { name: "@shop/api" }),
    "packages/web/package.json": scripts({ pretest: "tsc", test: "mocha" }, { name: "@shop/web" }),
    Makefile:
      ".PHONY: check lint\r\nGO ?= go\r\ncheck: lint ## All\r\n\t@$(GO) test $(ARGS) \\\r\n\t  ./...\r\nlint:\r\n\t$(GO) vet ./...\r\n",
    justfile: "alias t := test\ntest *args: lint\n    @pytest {{args}}\n\nlint:\n    ruff check\n",
    "mise.toml": '[tasks.ci]\ndepends = ["lint"]\nrun = "cargo test"\n',
    "api/Makefile": "include flags.mk\ntest:\n\tgo test $(FLAGS) ./...\n",
    "api/flags.mk": "FLAGS = -short\n",
    "mise-tasks/lint": "#!/bin/sh\ncargo clippy\n",
    "tox.ini": "[testenv]\ncommands =\n    pytest {posargs:tests}\n",
    "bin/test": '#!/bin/bash\nset -eu\nexec pytest "$@"\n',
  }))
    box.write(file, text);
  const stepsOf = (command) =>
    readCommand(command, box.repo, box.repo).steps.map(({ dir, words, isTask }) =>
      isTask ? "(task)" : `${dir} ${words.join(" ")}`,
    );
  const [api, web] = [["packages/api jest"], ["packages/web tsc", "packages/web mocha"]];
  const expected = {
    "npm test": [". vitest", ". tsc"],
    "npm test -ws": [...api, ...web],
    "npm run test --workspace @shop/api": api,
    "npm --prefix packages/api t": api,
    "pnpm -r test": [...api, ...web],
    "pnpm --filter web run test": web,
    "pnpm -F ./packages/api exec vitest": ["packages/api vitest"],
    "yarn workspace @shop/api test": api,
    "bun run --filter '*' test": [...api, ...web],
    "npx turbo run test --filter=@shop/api": [...api, "(task)"],
    "nx run-many -t test": [...api, ...web, "(task)"],
    "bun run tsc --noEmit": [". tsc --noEmit"],
    "make -C api test": ["api go test -short ./..."],
    "make check": [". go vet ./...", ". go test ./..."],
    "just t -k slow": [". ruff check", ". pytest -k slow"],
    "mise run ci": [". cargo clippy", ". cargo test"],
    "uv run tox -e py312": [". pytest tests", "(task)"],
    "bin/test -k slow": [". pytest -k slow"],
    "make -n check": [". make -n check"],
  };
  expect(Object.fromEntries(Object.keys(expected).map((command) => [command, stepsOf(command)]))).toEqual(expected);
  const keyOf = (command) => readCommand(command, box.repo, box.repo).key;
  const waiving = ["pytest --no-cov", "pytest -W ignore", "pytest -p no:warnings"];
  expect(waiving.filter((command) => keyOf(command) !== keyOf("pytest"))).toEqual([]);
  box.write("pytest.ini", "[pytest]\naddopts = --cov --cov-fail-under=90\nfilterwarnings =\n    error\n");
  expect([...waiving, "pytest -W error"].filter((command) => keyOf(command) === keyOf("pytest"))).toEqual([
    "pytest -W error",
  ]);
  box.write("Cargo.toml", '[workspace]\nmembers = ["a"]\n');
  for (const verb of ["test", "check"]) expect(keyOf(`cargo ${verb}`)).toBe(keyOf(`cargo ${verb} -q --workspace`));
  box.write("Cargo.toml", '[workspace]\nmembers = ["a", "b"]\ndefault-members = ["a"]\n');
  expect(keyOf("cargo test")).not.toBe(keyOf("cargo test --workspace"));
  for (const other of [
    "docker run image pytest",
    "uv run --package other pytest",
    "A=1 pytest",
    "pytest $MORE",
    "pytest && test -f x",
  ])
    expect([other, keyOf(other)]).not.toEqual([other, keyOf("pytest")]);
});

test("a line that Make may skip, forgive or run otherwise does not pass with it", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const passesLint = (text) => {
    box.write("Makefile", text);
    const reading = readCommand("make all", box.repo, box.repo);
    const passed = passedSteps(reading, { exitCode: 0, output: "", startedAt: 0, ms: 1 });
    return stepsFor(readCommand("ruff check", box.repo, box.repo), reading)?.every((step) => passed.has(step)) ?? false;
  };
  const wrong = [
    "all:\nifdef FULL\n\truff check\nendif\n\ttrue\n",
    "all:\n\ttrue\nifeq ($(A),1)\nall: lint\nendif\nlint:\n\truff check\n",
    "ifdef FULL\nLINT = true\nelse\nLINT = ruff check\nendif\nall:\n\t$(LINT)\n",
    "all:\n\ttrue\ndefine LINT\n\truff check\nendef\n",
    ".ONESHELL:\nall:\n\truff check\n\ttrue\n",
    ".IGNORE:\nall:\n\truff check\n",
    "all: ARGS = --exit-zero\nall: lint\nlint:\n\truff check $(ARGS)\n",
  ];
  expect(wrong.filter(passesLint)).toEqual([]);
  expect(passesLint("ifdef A\nB = 1\nendif\nall: lint\nlint:\n\truff check\n")).toBe(true);
});

test.each([
  ["cargo test --workspace", "cargo test -q", true],
  ["cargo test --all", "cargo test -q --workspace", true],
  ["cargo test", "cargo test -q --workspace", false],
  ["vitest run", "vitest bench", false],
  ["go test -vet=off ./...", "go test ./...", false],
])("%s stands for %s: %p", (command, check, stands) => {
  expect(stepsFor(readCommand(check, "/p", "/p"), readCommand(command, "/p", "/p")) !== undefined).toBe(stands);
});

test("Go's lines settle a piped run only if it cannot have been stopped half way", () => {
  const reading = readCommand("timeout 1m go test ./... 2>&1 | tail", "/p", "/p");
  const passedAfter = (ms) => passedSteps(reading, { exitCode: 0, output: "ok  \ta/b\t0.1s\n", startedAt: 0, ms }).size;
  expect([passedAfter(5000), passedAfter(60_010)]).toEqual([1, 0]);
});

const EDITS = [
  ["src/sum.ts", SUM],
  ["src/sum.ts", BROKEN_SUM],
  ["src/sum.ts", `${SUM}debugger;\n`],
  ["src/sum.test.ts", testsOf(ZERO, ADDS)],
  ["src/sum.test.ts", testsOf(ZERO)],
  ["src/more/a.test.ts", 'throw new Error("does not load");\n'],
  ["src/more/a.test.ts", null],
  ["src/more/a.test.ts", null],
];
const GIT = [
  "add -A",
  "commit -qam work",
  "stash -u",
  "stash pop",
  "checkout -q .",
  "reset -q --hard main",
  "clean -fdq",
];
const CORES = [
  "bun test",
  "bun run test",
  "bun run lint",
  "bun run ci",
  "make all-of-it",
  "bun test sum",
  "bun test -t zero",
  "true",
];
const SHAPES = [
  ...[
    "X",
    "X | tail -1",
    "X 2>&1 | tail -3",
    "X 2>&1 | tail",
    "X 2>&1 | head -9",
    "X 2>&1 | grep pass",
    "X 2>&1 | grep -v fail",
  ],
  ...[
    "X 2>&1 | grep -E 'pass|fail|rror|Ran|\\*'",
    "X 2>&1 | tail -c 60",
    "X 2>&1 | sed s/1/0/",
    "X > out.log 2>&1",
    "X >> out.log 2>&1; tail out.log",
  ],
  ...[
    "X || true",
    "! X",
    "X; Y",
    "X && Y",
    "X || Y",
    "X | Y",
    "(X; Y) 2>&1 | tail",
    "X 2>&1 | tail -5; Y 2>&1 | tail -5",
    "X 2>&1 | tail -5; echo ---; Y 2>&1 | tail -5",
    "X & Y; wait",
  ],
  ...[
    'X; echo "exit $?"',
    'X | cat; echo "exit $?"',
    "X >/dev/null 2>&1; cat out.log",
    "test -f none || exit 0; X",
    "exec true; X",
    "trap 'exit 0' EXIT; X",
  ],
  ...[
    "if X; then Y; fi",
    "for i in 1 2; do X; done",
    "set -e; X; Y",
    "(set -e; X; true) && Y",
    "f() { return; X; }; f",
    "echo $(X)",
    "false && X; Y",
  ],
  ...[
    "git stash -uq; X; git stash pop -q; true",
    "git stash -q && X && git stash pop -q",
    "mv src/more .git/more; X; mv .git/more src; true",
  ],
  "cp src/sum.ts .git/sum; git show main:src/sum.ts > src/sum.ts; X; cp .git/sum src/sum.ts",
];

test("whenever a check is said to have passed, running it passes", async () => {
  await using box = new CheckedProject(PROJECT, {
    env: { GIT_AUTHOR_NAME: "T", GIT_COMMITTER_NAME: "T", EMAIL: "t@example.com" },
  });
  const sh = (command) => runProcess(["sh", "-c", command], { cwd: box.repo, env: box.env });
  const core = fc.constantFrom(...CORES);
  const simple = fc
    .tuple(fc.constantFrom(...SHAPES), core, core)
    .map(([shape, x, y]) => shape.replace(/\bX\b/, x).replace(/\bY\b/, y));
  const command = fc.oneof(
    simple,
    simple,
    fc
      .tuple(fc.constantFrom(...SHAPES), simple, core)
      .map(([shape, x, y]) => shape.replace(/\bY\b/, y).replace(/\bX\b/, () => `{ ${x}; }`)),
  );
  const step = fc.record({
    edit: fc.constantFrom(...EDITS),
    git: fc.option(fc.constantFrom(...GIT), { freq: 2 }),
    command,
  });
  let greens = 0;
  await holds(
    fc.asyncProperty(fc.noShrink(step), async ({ edit: [file, text], git, command }) => {
      if (text === null) rmSync(box.path(file), { force: true });
      else box.write(file, text);
      if (git) await sh(`git ${git}`);
      await box.shell(command);
      for (const name of await passedIn(box)) {
        expect([name, command, (await sh(`bun run ${name}`)).code]).toEqual([name, command, 0]);
        greens++;
      }
    }),
    Number(process.env.RUTTER_ROUNDS ?? 50),
  );
  expect(greens).toBeGreaterThan(3);
});
