// Finds the checks that a project already has, from its own files.

import { posix } from "node:path";
import { kindOf } from "../../../core/shell/disk.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { Tree } from "../../../core/worktree/tree.ts";
import { dataAt } from "./manifest.ts";

export interface Detected {
  name: string;
  run: string | string[];
  dir?: string;
  timeout?: number;
}

const MANIFEST =
  /(?:^|\/)(?:package\.json|tsconfig\.json|pyproject\.toml|pytest\.ini|setup\.cfg|setup\.py|tox\.ini|go\.mod|Cargo\.toml)$/;
const NOT_PROJECTS =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third_party|fixtures?|testdata|examples?|templates?|tests?|__tests__)\//;
const DEEPEST = 4;
const BUN_TEST = /\.(?:test|spec)\.[jt]sx?$/;
const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;

/** One folder of a project. */
class Folder {
  constructor(
    private readonly root: string,
    readonly dir: string,
    readonly files: string[],
  ) {}

  has(name: string): boolean {
    return kindOf(`${this.root}/${this.dir}/${name}`) !== undefined;
  }

  text(name: string): string {
    return textAt(`${this.root}/${this.dir}/${name}`) ?? "";
  }

  data(name: string): ReturnType<typeof dataAt> {
    return dataAt(`${this.root}/${this.dir}/${name}`);
  }

  /** This one, and each above it up to the root. */
  upwards(): Folder[] {
    return this.dir === "." ? [this] : [this, ...new Folder(this.root, posix.dirname(this.dir), []).upwards()];
  }
}

type Found = Record<string, string | false | undefined>;

const LOCKFILES = {
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "pnpm-lock.yaml": "pnpm",
  "pnpm-workspace.yaml": "pnpm",
  "yarn.lock": "yarn",
  "package-lock.json": "npm",
};

function managerOf(folder: Folder): string {
  const named = folder
    .upwards()
    .map(
      (one) =>
        /^(?:npm|pnpm|yarn|bun)\b/.exec(String(one.data("package.json").packageManager))?.[0] ??
        Object.entries(LOCKFILES).find(([name]) => one.has(name))?.[1],
    );
  return named.find(Boolean) ?? "npm";
}

function ofJavaScript(folder: Folder): Found {
  const scripts = Object(folder.data("package.json").scripts) as Record<string, string>;
  const manager = managerOf(folder);
  const run = (...names: string[]): string | undefined => {
    const name = names.find(
      (one) =>
        typeof scripts[one] === "string" &&
        !/no test specified|--watch\b(?!=false)|--(?:fix|write)\b/.test(scripts[one]),
    );
    return name && (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`);
  };
  const config = folder.data("tsconfig.json");
  const tsc = `${{ npm: "npx --no-install", pnpm: "pnpm exec", yarn: "yarn", bun: "bun run" }[manager]} tsc`;
  // A config that only refers to others checks nothing by itself.
  const compile =
    Array.isArray(config.files) && config.files.length === 0
      ? config.references && `${tsc} --build`
      : `${tsc} --noEmit`;
  const hasBunTests = manager === "bun" && folder.files.some((file) => BUN_TEST.test(file));
  return {
    test: run("test") ?? (hasBunTests && "bun test"),
    lint: run("lint"),
    typecheck:
      run("typecheck", "type-check", "check-types", "check:types", "tsc") ?? (folder.has("tsconfig.json") && compile),
  };
}

function ofPython(folder: Folder): Found {
  const { tool = {} } = folder.data("pyproject.toml");
  const named = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"]
    .map((name) => folder.text(name).replace(/#.*/g, ""))
    .join("\n");
  const uses = (name: string, ...files: string[]): boolean =>
    name in tool ||
    files.some((file) => folder.has(file)) ||
    new RegExp(`(?:^|["'[:])${name}(?![\\w-])`, "m").test(named);
  const prefix =
    folder
      .upwards()
      .map((one) =>
        one.has("uv.lock")
          ? "uv run "
          : one.has("poetry.lock")
            ? "poetry run "
            : one.has(".venv/bin")
              ? `${posix.relative(`/${folder.dir}`, `/${one.dir}/.venv/bin`)}/`
              : "",
      )
      .find(Boolean) ?? "";
  const hasTests = () => folder.files.some((file) => PYTHON_TEST.test(file));
  return {
    pytest: (uses("pytest", "pytest.ini", "conftest.py") || hasTests()) && `${prefix}pytest`,
    ruff: uses("ruff", "ruff.toml", ".ruff.toml") && `${prefix}ruff check`,
    mypy: uses("mypy", "mypy.ini", ".mypy.ini") && `${prefix}mypy${Object(tool.mypy).files ? "" : " ."}`,
    pyright: uses("pyright", "pyrightconfig.json") && `${prefix}pyright`,
  };
}

const ofGo = (folder: Folder): Found =>
  folder.has("go.mod") ? { "go-vet": "go vet ./...", "go-test": "go test ./..." } : {};

function ofRust(folder: Folder): Found {
  const [own, ...above] = folder.upwards().map((one) => one.data("Cargo.toml"));
  if (!folder.has("Cargo.toml") || above.some(({ workspace }) => workspace)) return {};
  const all = own?.workspace ? " --workspace" : "";
  return { "cargo-check": `cargo check -q${all}`, "cargo-test": `cargo test -q${all}` };
}

/** A target that only calls what is found already would run it twice. */
function ofRecipes(folder: Folder, others: string[]): Found {
  const found: Found = {};
  for (const [program, names] of Object.entries({
    make: ["GNUmakefile", "Makefile", "makefile"],
    just: ["justfile", "Justfile", ".justfile"],
  })) {
    const text = names.map((name) => folder.text(name)).find(Boolean) ?? "";
    for (const target of ["test", "lint"]) {
      const body = new RegExp(`^@?${target}(?: [^:\\n]*)?:(?!=).*((?:\\n[ \\t].*)*)`, "m").exec(text)?.[1]?.trim();
      const isRepeat =
        body !== undefined &&
        !body.includes("\n") &&
        others.some((run) => run.replace(/ -q\b/, "") === body.replace(/^@| -[qv]\b| \.$/g, ""));
      if (body !== undefined && !isRepeat) found[`${program}-${target}`] = `${program} ${target}`;
    }
  }
  return found;
}

function ofOtherTools(root: Folder): Detected[] {
  const gates = Object.entries(root.data(".hyodo/gates.toml").gates ?? {}).map(([name, gate]) => ({
    ...Object(gate),
    name,
  }));
  const { checks } = root.data("chimera-memory.checks.toml");
  return [...gates, ...(Array.isArray(checks) ? checks : [])]
    .filter(({ command }) => typeof command === "string" || (Array.isArray(command) && command.length > 0))
    .map(({ name, command, timeout }, at) => ({
      name:
        String(name ?? "")
          .replace(/[^\w:.-]+/g, "-")
          .replace(/^\W+/, "")
          .slice(0, 90) || `check-${at + 1}`,
      run: typeof command === "string" ? command : command.map(String),
      timeout: Number.isInteger(timeout) && timeout > 0 ? timeout : undefined,
    }));
}

const isManifest = (path: string): boolean =>
  MANIFEST.test(path) && !NOT_PROJECTS.test(path) && path.split("/").length <= DEEPEST + 1;

const showsTests = (path: string): boolean =>
  (BUN_TEST.test(path) || PYTHON_TEST.test(path)) && !/(?:^|\/)(?:fixtures?|testdata)\//.test(path);

const owners = new WeakMap<string[], { dirs: string; byOwner: Map<string, string[]> }>();

/** By the deepest of these folders that holds each. There may be tens of thousands, which seldom change. */
function testsByOwner(tree: Tree, dirs: string[]): Map<string, string[]> {
  const tests = tree.select("shows tests", showsTests);
  const known = owners.get(tests);
  if (known?.dirs === dirs.join()) return known.byOwner;
  const byOwner = Map.groupBy(tests, (path) => dirs.findLast((dir) => path.startsWith(`${dir}/`)) ?? ".");
  owners.set(tests, { dirs: dirs.join(), byOwner });
  return byOwner;
}

/** Another tool's list of checks, where there is one, is the list. */
export function detectChecks(tree: Tree): { checks: Detected[]; areImported: boolean } {
  const { root } = tree;
  const imported = ofOtherTools(new Folder(root, ".", []));
  if (imported.length > 0)
    return {
      checks: imported.map((check, at) =>
        imported.findIndex(({ name }) => name === check.name) < at
          ? { ...check, name: `${check.name}-${at + 1}` }
          : check,
      ),
      areImported: true,
    };

  const manifests = tree.select("projects", isManifest);
  const dirs = [...new Set([".", ...manifests.map((path) => posix.dirname(path)).sort()])];
  const byOwner = testsByOwner(tree, dirs);
  const checks = dirs.flatMap((dir) => {
    const folder = new Folder(root, dir, byOwner.get(dir) ?? []);
    const found = { ...ofJavaScript(folder), ...ofPython(folder), ...ofGo(folder), ...ofRust(folder) };
    const all = {
      ...found,
      ...ofRecipes(
        folder,
        Object.values(found).filter((run) => typeof run === "string"),
      ),
    };
    const prefix =
      dir === "."
        ? ""
        : `${dir
            .replace(/[^\w./-]+/g, "-")
            .replace(/^\W+/, "")
            .slice(-80)}:`;
    return Object.entries(all).flatMap(([name, run]) =>
      run ? { name: prefix + name, run, dir: dir === "." ? undefined : dir } : [],
    );
  });
  return { checks, areImported: false };
}
