// The scripts of package.json, as npm, pnpm, Yarn and Bun run them.

import { resolve } from "node:path";
import { testRunOf } from "../../../core/runners/index.ts";
import { Options } from "../../../core/shell/options.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong, rowFor } from "../../../core/shell/table.ts";
import { TOOLS } from "../checks/tools.ts";
import { chosenBy, nearestPackage, type Package, workspaceAt } from "./packages.ts";
import type { Task, TaskRunner } from "./task-runner.ts";

const FOLDER = "-C --prefix --dir --cwd";
const FILTER = "-F --filter --workspace";
const EVERY = "-r --recursive --workspaces";
const QUIET = "-s --silent --loglevel --reporter";
const HARMLESS =
  "--if-present --parallel --stream --aggregate-output --color --no-color --bun --workspace-concurrency --elide-lines";

/** npm has none, nor has Yarn since its first version. */
const FAILURES: Record<string, Task["failure"]> = {
  pnpm: { pattern: /ELIFECYCLE|ERR_PNPM_/, sample: " ELIFECYCLE  Test failed. See above for more details." },
  bun: { pattern: /^error: script ".*" (?:exited|was terminated)/m, sample: 'error: script "test" exited with code 1' },
};

/** With the scripts before and after it. */
function textOf({ scripts }: Package, name: string, args: string[]): string | undefined {
  if (typeof scripts[name] !== "string") return undefined;
  return [scripts[`pre${name}`], `${scripts[name]} ${commandLine(args)}`, scripts[`post${name}`]]
    .flatMap((text) => (typeof text === "string" ? `(${text}\n)` : []))
    .join(" && ");
}

/** The manager's own options, and the words after them. npm takes its own from anywhere before the dashes. */
function split(program: string, given: string[]): [Options, string[]] {
  const respelled: Record<string, string> = program === "npm" ? { "-w": "--workspace", "-ws": "--workspaces" } : {};
  const args = given.map((arg) => respelled[arg] ?? arg);
  const valued = `${FOLDER} ${FILTER} --loglevel --reporter --workspace-concurrency --elide-lines`;
  if (program === "yarn" && args[0] === "workspace") args[0] = "--workspace";
  const first = new Options(args, { valued, inOrder: program !== "npm" });
  if (program === "npm" || first.operands[0] !== "run") return [first, first.operands];
  const options = new Options(args.toSpliced(args.length - first.operands.length, 1), { valued, inOrder: true });
  return [options, ["run", ...options.operands]];
}

export const packageScript: TaskRunner = ({ program, args, cwd: from }, root) => {
  const [options, words] = split(program, args);
  if (!options.hasOnly(`${FOLDER} ${FILTER} ${EVERY} ${QUIET} ${HARMLESS}`)) return undefined;
  const hasVerb = isAmong(words[0] ?? "", "run run-script");
  const [given = "", ...rest] = words.slice(Number(hasVerb));
  const name = isAmong(given, "t tst") && !hasVerb ? "test" : given;
  const filters = options.values(FILTER);
  const isMany = options.has(EVERY) || filters.length > 0;
  if (!hasVerb && (program === "bun" ? name === "test" && !isMany : program === "npm" && !isAmong(name, "test exec")))
    return undefined;

  const cwd = resolve(from, options.value(FOLDER) ?? ".");
  const packages = isMany ? chosenBy(filters, workspaceAt(cwd, root).packages, cwd) : [nearestPackage(cwd, root)];
  const passed = rest[0] === "--" ? rest.slice(1) : rest;
  const scripts = (packages ?? []).flatMap((one) => {
    const text = isMany && !hasVerb && name === "exec" ? commandLine(passed) : textOf(one, name, passed);
    // With no such script, these run an installed program of that name.
    const isProgram =
      hasVerb && !isMany && isAmong(program, "bun yarn") && (rowFor(TOOLS, name) || testRunOf([name, ...passed]));
    return text === undefined
      ? isProgram
        ? { text: commandLine([name, ...passed]), cwd }
        : []
      : { text, cwd: one.dir };
  });
  if (scripts.length === 0 && !(packages && options.has("--if-present"))) return undefined;
  // With a filter, Bun tells of each package as it ends.
  const isTold = !options.has(QUIET) && !(program === "bun" && isMany);
  return { stages: [scripts], failure: isTold ? FAILURES[program] : undefined };
};

/** npm-run-all and its short forms. */
export const manyScripts: TaskRunner = ({ program, args, cwd }, root) => {
  const options = new Options(args);
  if (!options.hasOnly("-s -p -l --serial --sequential --parallel --print-label --silent")) return undefined;
  const own = nearestPackage(cwd, root);
  const scripts = options.operands.flatMap((pattern) => {
    const names = new RegExp(`^${RegExp.escape(pattern).replaceAll("\\*\\*", ".+").replaceAll("\\*", "[^:]+")}$`);
    return Object.keys(own.scripts).flatMap((name) =>
      names.test(name) ? { text: textOf(own, name, []) ?? "", cwd: own.dir } : [],
    );
  });
  const isParallel = program === "run-p" || options.has("-p --parallel");
  return {
    stages: isParallel ? [scripts] : scripts.map((script) => [script]),
    isRough: options.operands.some((word) => word.includes(" ")),
  };
};
