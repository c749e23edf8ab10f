import { expect, test } from "bun:test";
import { chmodSync, symlinkSync } from "node:fs";
import { readCommand } from "../../src/features/evidence/checks/reading.ts";
import { rewrites } from "../../src/features/evidence/checks/rewriting.ts";
import { Sandbox } from "../support/sandbox.ts";

/** On a machine that has git and these programs, and no others. */
async function found(files, programs = "") {
  await using box = new Sandbox({ model: false });
  const stubs = programs.split(" ").flatMap((name) => (name ? (name.includes("/") ? name : `../bin/${name}`) : []));
  for (const [file, text] of Object.entries(files))
    box.write(file, typeof text === "string" ? text : JSON.stringify(text));
  for (const stub of [...stubs, "../bin/none"]) {
    box.write(stub, "#!/bin/sh\nexec java\n");
    chmodSync(box.path(stub), 0o755);
  }
  symlinkSync(Bun.which("git"), box.path("../bin/git"));
  const { added } = await box.json(["check", "init", "--print-only"], { env: { PATH: box.path("../bin") } });
  return Object.fromEntries(added.map(({ name, run }) => [name, run]));
}

const scripts = (own, more) => ({ scripts: own, ...more });

test("checks are found in a project of many kinds", async () => {
  const files = {
    "pnpm-lock.yaml": "",
    "package.json": '\ufeff{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1", "lint": "eslint ."}}',
    "web/package.json": scripts({ test: "vitest" }),
    "web/tsconfig.json": "{ /* none */ }",
    "api/pyproject.toml": '[tool.ruff]\r\n[dependency-groups]\r\ndev = ["mypy>=1", "pytest-cov"] # pyright\r\n',
    "api/uv.lock": "",
    "api/tests/test_a.py": "",
    "cli/go.mod": "module a",
    "cli/a_test.go": "",
    "core/Cargo.toml": "[workspace]",
    "core/a/Cargo.toml": "[package]",
    "java/pom.xml": "",
    "java/build.gradle": "",
    "java/a/pom.xml": "",
    "java/a/src/test/java/com/example/ATest.java": "",
    "app/settings.gradle.kts": "",
    "app/a/build.gradle.kts": "",
    "app/a/src/test/kotlin/ATest.kt": "",
    "native/CMakeLists.txt": "include(CTest)",
    "net/Shop.sln": "",
    "net/Shop.Tests/Shop.Tests.csproj": "Microsoft.NET.Test.Sdk",
    "gem/Gemfile": "",
    "gem/spec/a_spec.rb": "",
    "site/Gemfile": "",
    "site/Rakefile": "",
    "site/test/a_test.rb": "",
    "php/composer.json": "{}",
    "php/phpunit.xml.dist": "",
    "beam/mix.exs": "",
    "edge/deno.json": { tasks: { test: "deno test -A" } },
    "edge/a_test.ts": "",
    "mac/Package.swift": '.testTarget(name: "A")',
    Makefile: "lint:\n\tpnpm run lint\ntest: build\n\t./run\nTEST := 1\n",
    justfile: "typecheck *args:\n  ./types\n",
    "mise.toml": '[tasks.check]\nrun = "shellcheck run"',
  };
  expect(await found(files, "pnpm uv app/gradlew")).toEqual({
    lint: "pnpm run lint",
    "make-test": "make test",
    "just-typecheck": "just typecheck",
    "mise-check": "mise run check",
    "api:pytest": "uv run pytest",
    "api:ruff": "uv run ruff check",
    "api:mypy": "uv run mypy .",
    "cli:go-vet": "go vet ./...",
    "cli:go-test": "go test ./...",
    "core:cargo-check": "cargo check -q --workspace",
    "core:cargo-test": "cargo test -q --workspace",
    "web:test": "pnpm test",
    "web:typecheck": "pnpm exec tsc --noEmit",
    "java:maven-test": "mvn -B test",
    "app:gradle-test": "./gradlew test",
    "native:ctest": "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure",
    "net:dotnet-test": "dotnet test",
    "gem:rspec": "bundle exec rspec",
    "site:minitest": "bundle exec rake test",
    "php:phpunit": "vendor/bin/phpunit",
    "beam:mix-test": "mix test",
    "edge:deno-test": "deno test -A",
    "mac:swift-test": "swift test",
  });
});

test("a spelling that runs on this machine is preferred, and with none the check stays", async () => {
  const files = {
    "uv.lock": "",
    "pytest.ini": "",
    "test_a.py": "",
    "yarn.lock": "",
    "package.json": scripts({ test: "jest" }),
  };
  expect(await found(files)).toEqual({ pytest: "uv run pytest", test: "yarn test" });
  expect(await found(files, "pytest npm")).toEqual({ pytest: "pytest", test: "npm test" });
  expect((await found(files, "pytest .venv/bin/pytest")).pytest).toBe(".venv/bin/pytest");
  expect(await found({ "tests/test_a.py": "class A(unittest.TestCase): pass" })).toEqual({
    unittest: "python3 -m unittest discover -s tests",
  });
});

test("no check is found that rewrites source or never ends, however far its script hands over", async () => {
  const files = {
    "package.json": scripts(
      { lint: "npm run lint -w a", test: "jest --watchAll", check: "lerna run check" },
      { workspaces: ["a", "b"] },
    ),
    "a/package.json": scripts({ lint: "biome check --write ." }),
    "b/package.json": scripts({ lint: "eslint --fix .", "lint:check": "eslint ." }),
    "pyproject.toml": "[tool.ruff]\nfix = true",
    Makefile: "lint: tidy\n\tgo vet\ntidy:\n\tgofmt -w .\ncheck:\n\truff check\n",
  };
  expect(await found(files)).toEqual({ "b:lint": "npm run lint:check", ruff: "ruff check --no-fix" });
});

test("samples are no checks", async () => {
  const files = {
    "package.json": scripts({ test: "node --test" }),
    "tools/cases/python/test_must_fail.py": "",
    "tests/fixtures/app/package.json": scripts({ test: "jest" }),
    "_examples/rest/go.mod": "module a",
    "benchmarks/a/Cargo.toml": "[package]",
    "android/build.gradle": "",
  };
  expect(await found(files)).toEqual({ test: "npm test" });
});

test("no check repeats another", async () => {
  const own = scripts({ test: "jest", lint: "biome check ." });
  const workspace = (root) => ({
    "package.json": scripts(root, { workspaces: ["*"] }),
    "a/package.json": own,
    "b/package.json": own,
  });
  const root = { test: "npm test -w a", lint: "biome check .", check: "npm test && npm run lint && knip" };
  expect(await found(workspace(root))).toEqual({ test: "npm test", lint: "npm run lint", "b:test": "npm test" });
  expect(Object.keys(await found(workspace({ test: "lerna run test" })))).toEqual([
    "a:test",
    "a:lint",
    "b:test",
    "b:lint",
  ]);
  const go = (recipe) => found({ "go.mod": "module a", Makefile: `test:\n\t${recipe}\n` }, "go make");
  expect(Object.keys(await go("go test -v ./a ./b"))).toEqual(["go-test", "go-vet"]);
  expect(Object.keys(await go("DATABASE=memory go test ./..."))).toEqual(["make-test", "go-vet"]);
});

test("a wrapper script is its runner", async () => {
  await using box = new Sandbox({ model: false });
  box.write("gradlew", '#!/bin/sh\nexec java -jar wrapper.jar "$@"\n');
  expect(readCommand("./gradlew test", box.repo, box.repo).steps.map(({ words }) => words)).toEqual([
    ["gradle", "test"],
  ]);
});

test.each([
  ["black .|python3 -m isort .|ruff format|cargo +nightly fmt|go mod tidy|prettier -w .|rubocop -A|jest -u", true],
  ["golangci-lint run --fix|pre-commit run -a|mix format|gradle spotlessApply|sed -i s/a/b/ c|php-cs-fixer fix", true],
  ["black --check .|ruff format --diff|cargo fmt -- --check|gofmt -l .|prettier -c .|biome format .", false],
  ["eslint --fix-dry-run --format json .|dotnet format --verify-no-changes|tsc --noEmit|pytest -x", false],
])("whether these rewrite source: %s", (commands, expected) => {
  for (const command of commands.split("|"))
    expect([command, readCommand(command, "/none", "/none").steps.some(rewrites)]).toEqual([command, expected]);
});
