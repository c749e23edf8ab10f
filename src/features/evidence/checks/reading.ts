// What a command comes to once its wrappers and package scripts are seen through.

import { relative } from "node:path";
import { variables } from "../../../core/base/environment.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import type { Effects, Run } from "../../../core/shell/effects.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";
import { analyse } from "../../../core/shell/walk.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { testRunOf } from "../runners/index.ts";
import type { Runner } from "../runners/runner.ts";
import { dataAt } from "./detect.ts";

/** One program that does real work. */
export interface Step {
  /** With the folder, and without the flags that change only what is printed. */
  words: string[];
  dir: string;
  runner?: Runner;
  /** A test runner with no word that could choose among the tests. */
  isWhole: boolean;
  /** Its failure would be the command's. */
  decides: boolean;
}

export interface Reading {
  steps: Step[];
  /** Equal for commands that check the same. */
  key: string;
  /** The command can exit 0 though what it checks has failed. */
  hidesFailure: boolean;
  leavesRunning: boolean;
  setsVariables: boolean;
  callsRutter: boolean;
  /** It can fail on what a file holds, though it only looks, as grep does. */
  compares: boolean;
  /** One from package.json. */
  runsScript: boolean;
}

const CHECKERS = "tsc eslint biome ruff mypy pyright go cargo make just";
const HARMLESS_VARIABLE = /^(?:CI|NO_COLOR|FORCE_COLOR|TERM|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|RUST_BACKTRACE)=/;
const SCRIPT_DEPTH = 4;

/**
 * Programs that are no step, unless an argument fits the pattern. This is not `onlyReads`: `cmp` and `go vet` only read
 * and are checks. And stored keys are made of steps, so it must not grow with the table of programs.
 */
const IDLE: Table<RegExp | null> = {
  ": true false test [ cd pushd popd source . export set unset exit wait trap sleep alias type history": null,
  "echo printf seq yes tee touch mkdir ls tree pwd basename dirname readlink realpath which file stat du df": null,
  "cat nl head tail tac less grep egrep fgrep rg jq diff comm cut uniq column paste join rev od fold tr wc": null,
  "md5sum sha256sum date cal whoami id groups uname hostname ps pstree top free uptime lsof ss ping dig man xargs":
    null,
  sed: /^-.*[iI]/,
  awk: /^-.*[iI]|>|system/,
  sort: /^-.*o/,
  find: /^-(?:delete$|exec|ok|fp)/,
  git: /^--output/,
};
const IDLE_GIT =
  "status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base branch remote";

function isIdle({ program, args }: Run): boolean {
  const working = rowFor(IDLE, program);
  if (program === "git" && !isAmong(args[Number(args[0] === "--no-pager")] ?? "", IDLE_GIT)) return false;
  return working !== undefined && !args.some((arg) => working?.test(arg));
}

/** The text that a package manager would run, with the scripts before and after it. */
function scriptOf({ program, args, cwd }: Run): string | undefined {
  if (!isAmong(program, "npm pnpm yarn bun")) return undefined;
  const words = args.filter((arg) => !isAmong(arg, "-s --silent --if-present"));
  const hasVerb = isAmong(words[0] ?? "", "run run-script");
  const [given = "", ...rest] = words.slice(Number(hasVerb));
  const name = given === "t" && !hasVerb ? "test" : given;
  if (!hasVerb && (program === "bun" ? name === "test" : program === "npm" && name !== "test")) return undefined;
  // What stands before the dashes is npm's own, and may send it to other packages.
  if (program === "npm" && rest.length > 0 && rest[0] !== "--") return undefined;
  const scripts = Object(dataAt(`${cwd}/package.json`).scripts);
  if (typeof scripts[name] !== "string") return args.includes("--if-present") && rest.length === 0 ? "true" : undefined;
  const main = `${scripts[name]} ${commandLine(rest[0] === "--" ? rest.slice(1) : rest)}`;
  return [scripts[`pre${name}`], main, scripts[`post${name}`]]
    .flatMap((text) => (typeof text === "string" ? `(${text}\n)` : []))
    .join(" && ");
}

function stepOf({ program: own, args: all, cwd, decides }: Run, root: string): Step {
  const isModule = /^python[\d.]*$/.test(own) && all[0] === "-m";
  const words = isModule ? all.slice(1) : [own, ...all];
  return { words, isWhole: false, ...testRunOf(words), dir: relative(root, cwd) || ".", decides };
}

export const keyOf = (steps: Step[], variables: string[] = []): string =>
  shortHash(JSON.stringify([steps.map(({ dir, words }) => [dir, words]), variables]));

/** `effects` are the command's own, where they are known already. */
export function readCommand(command: string, cwd: string, root: string, isTop = true, effects?: Effects): Reading {
  const steps: Step[] = [];
  const variables: string[] = [];
  const flags = { leavesRunning: false, callsRutter: false, compares: false, runsScript: false };
  const follow = (text: string, folder: string, decides: boolean, depth: number): void => {
    const { runs, leavesRunning, incomplete } =
      (depth === 0 && effects) ||
      analyse(text, {
        cwd: folder,
        root,
        home: homeDir(),
        env: {},
        scratchDirs: [],
      });
    flags.leavesRunning ||= leavesRunning === true;
    variables.push(
      ...(text.match(/(?<=^|[\s;&|("'])[A-Z_][A-Z\d_]*=(?:"[^"]*"|'[^']*'|\S*)/g) ?? []).filter(
        (one) => !HARMLESS_VARIABLE.test(one),
      ),
    );
    if (incomplete) steps.push({ words: [text], dir: ".", isWhole: false, decides });
    for (let at = 0; at < runs.length; at++) {
      const run = runs[at] as Run;
      const own = { ...run, decides: decides && run.decides };
      const script = depth < SCRIPT_DEPTH ? scriptOf(run) : undefined;
      flags.callsRutter ||= run.program === "rutter" && isAmong(run.args[0] ?? "", "check claim");
      flags.compares ||= own.decides && isAmong(run.program, "grep egrep fgrep rg diff test [ jq false");
      if (script !== undefined) {
        flags.runsScript = true;
        follow(script, run.cwd, own.decides, depth + 1);
        // The analysis took the script's name for a program.
        if (run.wraps) at++;
      } else if (!(run.wraps && isWrapper(run)) && !isIdle(run)) steps.push(stepOf(own, root));
    }
  };
  follow(command, cwd, true, 0);
  const hidden = steps.filter(({ decides }) => !decides);
  const hidesFailure =
    hidden.some(({ runner, words }) => runner || isAmong(words[0] ?? "", CHECKERS)) ||
    steps.at(-1)?.decides === false ||
    (isTop && steps.some((step) => recipeHides(step, root)));
  // With no step of its own, as with grep, a command is known by its text.
  const key = steps.length > 0 ? keyOf(steps, variables.sort()) : shortHash(relative(root, cwd), command.trim());
  return { steps, key, hidesFailure, setsVariables: variables.length > 0, ...flags };
}

/** An interpreter that starts other programs does work of its own too. */
const isWrapper = ({ program, args }: Run): boolean =>
  args[0] === "-m" ||
  (!/^(?:python[\d.]*|node|ruby|perl|php|deno)$/.test(program) && !(program === "bun" && args[0] === "test"));

/** It cannot fail, or can only if a file is missing. */
export const checksNothing = ({ steps, compares }: Reading): boolean => steps.length === 0 && !compares;

/** Its one step, if that runs all the tests of a folder in the project. */
export const wholeRunIn = ({ steps: [step, ...others], setsVariables }: Reading): Step | undefined =>
  step?.isWhole && others.length === 0 && !setsVariables && !step.dir.startsWith("..") ? step : undefined;

export const runnersIn = ({ steps }: Reading): Runner[] => steps.flatMap(({ runner }) => runner ?? []);

export const mayBeACheck = ({ steps, runsScript }: Reading): boolean =>
  runsScript || steps.some(({ runner, words }) => runner || isAmong(words[0] ?? "", CHECKERS));

const NARROWING =
  /(?:^|\s)(?:--(?:onlyChanged|onlyFailures|changed(?:Since)?|findRelatedTests|lf|last-failed|testmon|shard|stepwise|sw|collect-only))\b/;
const NARROWING_VARIABLES = {
  PYTEST_ADDOPTS: /(?:^|\s)(?:-[km]|--(?:deselect|ignore|lf|last-failed|testmon|sw|co)\b|[\w/]+\.py)/,
  GOFLAGS: /-(?:run|skip)=/,
  NODE_OPTIONS: /--test-(?:name-pattern|skip-pattern|only|shard)/,
};

/** What makes a check run some of its tests now and others another time: a flag, or a variable of this process. */
export function narrowingOf(steps: Step[]): string | undefined {
  const runners = steps.filter(({ runner }) => runner);
  const variable =
    runners.length > 0
      ? Object.entries(NARROWING_VARIABLES).find(([name, pattern]) => pattern.test(variables()[name] ?? ""))
      : undefined;
  return variable?.[0] ?? runners.map(({ words }) => NARROWING.exec(words.join(" "))?.[0].trim()).find(Boolean);
}

/** Only the target's own last line is looked at, which is where a recipe runs its check. */
function recipeHides({ words: [program, target = ""], dir }: Step, root: string): boolean {
  const makefile = program === "make" ? textAt(`${root}/${dir}/Makefile`)?.replaceAll("\\\n", " ") : undefined;
  const recipe = makefile && new RegExp(`^${RegExp.escape(target)}:(?!=).*((?:\\n\\t.*)+)`, "m").exec(makefile)?.[1];
  const last = recipe?.split("\n\t").findLast((line) => !/^[@-]*(?:echo|printf|rm|#|$)/.test(line)) ?? "";
  return (
    /^@?-/.test(last) ||
    (last !== "" &&
      readCommand(last.replace(/^@/, "").replace(/(?<!\$)\$[({](\w+)[)}]/g, "$1"), `${root}/${dir}`, root, false)
        .hidesFailure)
  );
}
