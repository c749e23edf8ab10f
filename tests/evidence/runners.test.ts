// Counts come from the real runners. One that this machine lacks is skipped.
import { describe, expect, test } from "bun:test";
import { CheckedProject } from "../support/checked-project.ts";

const js = (script, file, head) => ({
  needs: "node",
  files: { "package.json": JSON.stringify({ scripts: { test: script } }) },
  file,
  head,
  cases: ['test("a", () => {});', 'test.skip("b", () => {});', 'test("c", () => { throw new Error("no") });'],
});

const RUNNERS = {
  pytest: {
    needs: "pytest",
    files: { "pytest.ini": "" },
    file: "test_a.py",
    head: "import pytest",
    cases: ["def test_a(): pass", "@pytest.mark.skip\ndef test_b(): pass", "def test_c(): assert False"],
  },
  "bun test": { ...js("bun test", "a.test.js", 'import { test } from "bun:test";') },
  vitest: js("vitest run --passWithNoTests", "a.test.js", 'import { test } from "vitest";'),
  jest: js("jest --passWithNoTests --transform={}", "a.test.js", ""),
  "node --test": js("node --test", "a.test.js", 'const { test } = require("node:test");'),
  "go test": {
    needs: "go",
    check: "go-test",
    // With an empty cache Go first builds its standard library, and most of that is optimising and vetting it.
    env: { GOFLAGS: "-vet=off '-gcflags=all=-N -l -dwarf=false' -ldflags=-s", GOGC: "800", CGO_ENABLED: "0" },
    files: { "go.mod": "module example.test/a\n", "a.go": "package a\n" },
    file: "a_test.go",
    head: 'package a\nimport "testing"\nvar _ testing.T',
    cases: [
      'func TestA(t *testing.T) { t.Run("x", func(*testing.T) {}) }',
      "func TestB(t *testing.T) { t.Skip() }",
      "func TestC(t *testing.T) { t.Fail() }",
    ],
  },
  "cargo test": {
    needs: "cargo",
    check: "cargo-test",
    files: { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', ".gitignore": "Cargo.lock" },
    file: "src/lib.rs",
    head: "",
    cases: ["#[test] fn a() {}", "#[test] #[ignore] fn b() {}", "#[test] fn c() { panic!() }"],
  },
};

describe.each(Object.entries(RUNNERS))(
  "%s",
  (name, { needs, files, file, head, cases: [passing, skipped, failing], check, env }) => {
    test.if(Bun.which(needs) !== null)("is found, and its tests are counted", async () => {
      await using box = new CheckedProject(files, { bare: true, env: { FORCE_COLOR: "1", ...env } });
      const run = async (...cases) => {
        box.write(file, [head, ...cases, ""].join("\n"));
        const [{ outcome, tests, output }] = (await box.ask(["check", ...(check ? [check] : [])])).checks;
        return tests ? [outcome, tests.passed, tests.failed, tests.skipped] : [outcome, output];
      };
      expect(await run(passing, skipped)).toEqual(["passed", 1, 0, 1]);
      expect(await run(passing, failing)).toEqual(["failed", 1, 1, 0]);
      expect(await run(skipped)).toEqual(["unobserved", 0, 0, 1]);
      // To jest, a file without a test is an error.
      expect((await run())[0]).toBe(name === "jest" ? "failed" : "unobserved");
      expect((await run(passing, "not ( code"))[0]).toBe("failed");
    });
  },
);
