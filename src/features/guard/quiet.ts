// A shortcut, and never a verdict: it only recognises calls that merely look at ordinary files, on which no rule
// can fire. Anything that it is unsure of goes to the analysis. A test holds the two to the same answers.
import type { ToolAction, ToolPlace } from "../../core/operation/events.ts";
import { secretKind } from "../../core/secrets/files.ts";
import { UNKNOWN } from "../../core/shell/effects.ts";
import { onlyPrints, READ_NO_CONTENT } from "../../core/shell/looking.ts";
import { absolute, isWithin, nameOf } from "../../core/shell/paths.ts";
import { plainCommands } from "../../core/shell/plain.ts";
import { scratchDirsWith } from "../../core/shell/scratch-dirs.ts";
import { isAmong, rowFor, type Table } from "../../core/shell/table.ts";
import { watchedWords } from "./watched-words.ts" with { type: "macro" };

const LENGTH_LIMIT = 4000;

/** Unlike those that only look, these may write files, but no built-in rule is about them. */
const TOOLS = "mkdir rmdir touch pytest tsc pip pip3 go ruff mypy pylint eslint sphinx-build";

const WATCHED_WORDS = { ...watchedWords("git gh docker kubectl helm terraform npm cargo uv poetry") };

/** Words with which those tools run commands or touch files, or that rules without a table look for. */
const ACTING_WORDS: Table<string> = {
  git: "checkout checkout-index reset switch restore clean rm read-tree worktree submodule stash branch show apply bisect mv commit merge config -f --force --no-index",
  gh: "gist api comment review -F* --body-file*",
  docker: "run exec cp",
  kubectl: "--",
  "npm uv poetry": "exec x run tool",
};

function mentions(args: string[], words: string[]): boolean {
  for (const word of words) {
    for (const arg of args) if (word.endsWith("*") ? arg.startsWith(word.slice(0, -1)) : arg === word) return true;
  }
  return false;
}

function runsOwnScript([script = "", ...rest]: string[], cwd: string, place: ToolPlace): boolean {
  if (script === "-m") return isAmong(rest[0] ?? "", "pytest unittest pip venv mypy");
  if (!script.endsWith(".py") || "-~".includes(script[0] as string) || isAmong(nameOf(script), "manage.py setup.py"))
    return false;
  const path = absolute(script, cwd);
  for (const dir of scratchDirsWith(place.scratchDirs)) if (isWithin(path, dir)) return false;
  return true;
}

function namesNoSecret(words: string[], cwd: string, home: string): boolean {
  for (const word of words) {
    // An option's value, as in --include=.env, and the end of a short option, as in -g.env, may be a file too.
    const path = word.startsWith("-") ? word.slice(word.indexOf("=") + 1 || Math.max(word.indexOf("."), 2)) : word;
    if (
      path.startsWith("~") ||
      (path.includes("{") && path.includes(",")) ||
      secretKind(absolute(path, cwd), home, true)
    )
      return false;
  }
  return true;
}

interface Setting extends ToolPlace {
  home: string;
}

/** `found` are the words of a find whose files the command is handed. */
function isQuietCommand([program = "", ...args]: string[], setting: Setting, found: string[] = []): boolean {
  if (isAmong(program, READ_NO_CONTENT) || isAmong(program, TOOLS)) return true;
  if (program === "find" && found.length === 0) return isQuietFind(args, setting);
  // With -maxdepth a root and a name make one path, which neither shows alone.
  if (found.includes("-maxdepth") || [program, ...args, ...found].join().includes(UNKNOWN)) return false;
  if (onlyPrints(program, args)) return namesNoSecret([...args, ...found, "."], setting.cwd, setting.home);
  if (found.length > 0) return false;
  if (program === "python" || program === "python3") return runsOwnScript(args, setting.cwd, setting);
  if (program.endsWith(".py")) return runsOwnScript([program], setting.cwd, setting);
  const isScript =
    program === "npm" && args[0] === "run" && isAmong(args[1] ?? "", "build test lint check dev typecheck");
  const watched = Object.hasOwn(WATCHED_WORDS, program) ? WATCHED_WORDS[program] : undefined;
  return (
    isScript ||
    (watched !== undefined && !mentions(args, [...watched, ...(rowFor(ACTING_WORDS, program)?.split(" ") ?? [])]))
  );
}

function isQuietFind(args: string[], setting: Setting): boolean {
  for (const [at, arg] of args.entries()) {
    if (arg === "-delete" || arg.startsWith("-ok")) return false;
    if (arg.startsWith("-exec") && !isQuietCommand(args.slice(at + 1), setting, args)) return false;
  }
  return true;
}

/** `find … | xargs COMMAND`, where xargs has no option that takes a value. */
function isQuietXargs(words: string[], before: string[] | undefined, setting: Setting): boolean {
  const start = isAmong(words[1] ?? "", "-0 -r -0r -n1 -I{}") ? 2 : 1;
  return (
    before?.[0] === "find" && !before.join(" ").includes("-exec") && isQuietCommand(words.slice(start), setting, before)
  );
}

export function isQuiet(action: ToolAction, place: ToolPlace): boolean {
  const home = process.env.HOME;
  const { cwd } = place;
  if (!home || !cwd.startsWith("/")) return false;
  if (action.kind === "read") return namesNoSecret([action.path], cwd, home);
  const commands =
    action.kind === "shell" && action.command.length < LENGTH_LIMIT ? plainCommands(action.command) : undefined;
  // A `cd` may not take effect, as in a pipeline, so the command must be quiet in every folder so far.
  const folders = [cwd];
  let before: string[] | undefined;
  for (const words of commands ?? []) {
    if (words[0] === "cd") {
      if (words.length !== 2 || "-~".includes(words[1]?.[0] ?? "") || words[1]?.includes(UNKNOWN) || folders.length > 1)
        return false;
      folders.push(absolute(words[1] as string, cwd));
    } else {
      for (const folder of folders) {
        const setting = { ...place, cwd: folder, home };
        if (!(words[0] === "xargs" ? isQuietXargs(words, before, setting) : isQuietCommand(words, setting)))
          return false;
      }
    }
    before = words;
  }
  return commands !== undefined;
}
