import type { Call } from "../call.ts";
import type { Run, Stream } from "../effects.ts";
import { isAmong, rowFor } from "../table.ts";
import { BUILTINS } from "./builtins.ts";
import { READERS } from "./readers.ts";
import type { Condition, Programs, Row } from "./row.ts";

/** Each loads only once the ones before it have not known the program. */
const TABLES: (() => Programs)[] = [
  () => BUILTINS,
  () => READERS,
  () => (require("./others.ts") as typeof import("./others.ts")).OTHERS,
];

/** A program anywhere else, such as `scripts/test`, may share no more than its name with a row. */
const INSTALLED = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;
/** Set by the command, these make a known program run unknown code. */
const LOADS_CODE =
  "PATH LD_PRELOAD BASH_ENV LESSOPEN RIPGREP_CONFIG_PATH GIT_EXTERNAL_DIFF GIT_SSH_COMMAND GOFLAGS".split(" ");

/** `python3.12` is python, and `create-vite` is one of many. */
function familyOf(program: string): string {
  if (program.startsWith("create-")) return "create-*";
  let end = program.length;
  while (end > 0 && "0123456789.".includes(program[end - 1] as string)) end--;
  const stem = program.slice(0, end);
  return stem === "python" || stem === "pypy" || stem === "perl" || stem === "ruby" || stem === "php" ? stem : program;
}

export function rowOf(program: string): Row | undefined {
  const family = familyOf(program);
  for (const table of TABLES) {
    const row = rowFor(table(), family);
    if (row) return typeof row === "function" ? { follow: row } : row;
  }
  return undefined;
}

/** On a disk that ignores case `RM` is rm, under WSL `git.exe` is git, and `npm:rimraf` is rimraf. */
export function programNamed(name: string): string {
  const plain = name.toLowerCase().replace(/\.exe$|^npm:/, "");
  return plain !== name && rowOf(plain) ? plain : name;
}

const holds = (condition: Condition | undefined, run: Run): boolean =>
  typeof condition === "function" ? condition(run) : condition === true;

export const showsNoContent = (run: Run): boolean => holds(rowOf(run.program)?.showsNoContent, run);

export const searchesForFiles = (runs: Run[]): boolean => runs.some(({ program }) => rowOf(program)?.picksFiles);

/** Records what the program does, and completes its run. `typedAs` is its name as written: for a script, its path. */
export function describe(call: Call, run: Run, typedAs: string): Stream | undefined {
  const row = rowOf(call.program);
  const isPath = typedAs.includes("/");
  const output =
    !row && isPath
      ? (require("./interpreters.ts") as typeof import("./interpreters.ts")).runExecutable(call, typedAs)
      : row?.follow?.(call);
  if (call.effects.runs.at(-1) !== run) run.wraps = true;
  run.onlyReads =
    row !== undefined &&
    !call.mayWrite &&
    (!isPath || INSTALLED.test(typedAs)) &&
    !LOADS_CODE.some((name) => call.scope.variables.has(name)) &&
    (holds(row.onlyReads, run) || (run.args.length === 1 && isAmong(run.args[0] as string, "--version --help")));
  return output;
}
