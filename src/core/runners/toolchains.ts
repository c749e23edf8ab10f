// How a project's own copy of a tool is started.

import { posix } from "node:path";
import type { Folder } from "./folder.ts";

export const SCRIPT_TEST = /\.(?:test|spec)\.[cm]?[jt]sx?$/;
export const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const PYTHON_TEST_AT_TOP = /^(?:tests?\/(?:[^/]+\/)?)?(?:test_[^/]*|[^/]*_test)\.py$/;

const LOCKFILES = {
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "pnpm-lock.yaml": "pnpm",
  "pnpm-workspace.yaml": "pnpm",
  "yarn.lock": "yarn",
  "package-lock.json": "npm",
};
const STARTERS: Record<string, string> = {
  npm: "npx --no-install",
  pnpm: "pnpm exec",
  yarn: "yarn",
  bun: "bun x --no-install",
};
const OTHER_MANIFESTS =
  "package.json go.mod Cargo.toml pom.xml build.gradle build.gradle.kts CMakeLists.txt Gemfile composer.json".split(
    " ",
  );
const PYTHON_SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];

export function ownManagerOf(folder: Folder): string {
  const named = [folder, ...folder.above()].map(
    (one) =>
      /^(?:npm|pnpm|yarn|bun)\b/.exec(String(one.data("package.json").packageManager))?.[0] ??
      Object.entries(LOCKFILES).find(([name]) => one.has(name))?.[1],
  );
  return named.find(Boolean) ?? "npm";
}

/** npm can run a script whoever installed its packages. */
export const managerOf = (folder: Folder): string => folder.runnable(ownManagerOf(folder), "npm") ?? "npm";

export const inNode = (folder: Folder, command: string): string => `${STARTERS[managerOf(folder)]} ${command}`;

export function dependsOn(folder: Folder, ...packages: string[]): boolean {
  const { dependencies, devDependencies } = folder.data("package.json");
  return packages.some((name) => dependencies?.[name] ?? devDependencies?.[name]);
}

/** By its settings files, or by its name in the project's. */
export function usesInPython(folder: Folder, tool: string, ...files: string[]): boolean {
  const named = new RegExp(`(?:^|["'[:]|\\[tool\\.)${tool}(?![\\w-])`, "m");
  return folder.has(...files) || PYTHON_SETTINGS.some((name) => named.test(folder.text(name).replace(/#.*/g, "")));
}

export function inPython(folder: Folder, command: string): string | undefined {
  const prefixes = [folder, ...folder.above()].flatMap((one) => [
    one.has("uv.lock") && "uv run ",
    one.has("poetry.lock") && "poetry run ",
    one.has(".venv") && `${posix.relative(`/${folder.dir}`, `/${one.dir}/.venv/bin`)}/`,
  ]);
  return folder.runnable(...prefixes.map((prefix) => prefix && prefix + command), command);
}

export function pythonRunnerOf(folder: Folder): "pytest" | "django" | "unittest" | undefined {
  // In a project of another kind, a test that lies deep is a sample or a part of some tool.
  const isPython = folder.has("setup.py", "pytest.ini", "manage.py", ...PYTHON_SETTINGS);
  const text = folder.firstTest(isPython || !folder.has(...OTHER_MANIFESTS) ? PYTHON_TEST : PYTHON_TEST_AT_TOP);
  const isNamed = usesInPython(folder, "pytest", "pytest.ini", "conftest.py");
  if (!isNamed && folder.has("manage.py")) return "django";
  if (text === undefined) return undefined;
  return isNamed || !text.includes("TestCase") || folder.canRun(inPython(folder, "pytest") ?? "")
    ? "pytest"
    : "unittest";
}

export const inRuby = (folder: Folder, command: string): string | undefined =>
  folder.runnable(folder.has("Gemfile") && `bundle exec ${command}`, command);

export const inPhp = (folder: Folder, command: string): string | undefined =>
  folder.runnable(`vendor/bin/${command}`, command);

/** The flag that takes in all of its crates. Undefined for a folder that is no crate, or a member of a workspace. */
export function cargoScopeOf(folder: Folder): string | undefined {
  if (!folder.has("Cargo.toml") || folder.above().some((one) => one.data("Cargo.toml").workspace)) return undefined;
  return folder.data("Cargo.toml").workspace ? " --workspace" : "";
}
