import type { Call } from "../call.ts";
import { kindOf, readStart } from "../disk.ts";
import { isRead, LIMITS, printed, type Run, type Stream, UNKNOWN } from "../effects.ts";
import { aliasOf } from "../git-aliases.ts";
import { gitCommand } from "../git-command.ts";
import { Options } from "../options.ts";
import { absolute } from "../paths.ts";
import { isAmong, rowFor, type Table } from "../table.ts";
import type { Programs } from "./row.ts";
import { patchedFiles } from "./writers.ts";

type Test = (options: Options) => boolean;

/** Git's index, refs and settings are not files in this sense. Hooks often rewrite files, so `commit` has no row. */
interface Verb {
  /** Its options that take a value, where that matters. */
  valued?: string;
  onlyReads?: Test;
  /** When it does not only read, the files that it changes come out of git. */
  places?: Test;
  showsNoContent?: boolean;
}

const always: Test = () => true;
const given =
  (names: string): Test =>
  (options) =>
    options.has(names);
const without =
  (names: string): Test =>
  (options) =>
    !options.has(names) && !options.mayHide(names);
const before =
  (names: string): Test =>
  ({ operands, beforeDashes }) =>
    beforeDashes !== 0 && isAmong(operands[0] ?? "", names);
/** A new branch with no starting point is where the worktree already is. */
const movesOn =
  (creating: string): Test =>
  (options) =>
    !(options.has(creating) && options.hasOnly(`${creating} -q --quiet`) && options.operands.length === 1);

const VERBS: Table<Verb> = {
  "status ls-files check-ignore": { onlyReads: always, showsNoContent: true, valued: "-x" },
  "diff log show whatchanged shortlog blame rev-list reflog range-diff diff-tree diff-index diff-files": {
    onlyReads: without("--ext-diff"),
    valued: "--output",
  },
  "branch tag remote rev-parse ls-tree cat-file describe merge-base show-ref for-each-ref symbolic-ref name-rev": {
    onlyReads: always,
  },
  "cherry show-branch check-attr count-objects fsck verify-commit verify-tag merge-tree var version": {
    onlyReads: always,
  },
  add: { onlyReads: always },
  "fetch push ls-remote": { onlyReads: without("--upload-pack --receive-pack --exec") },
  grep: { onlyReads: without("-O --open-files-in-pager"), valued: "-e" },
  config: {
    onlyReads: (options) => options.has("--get --get-all --get-regexp -l --list") || without("-f --file")(options),
  },
  rm: { onlyReads: given("--cached -n --dry-run") },
  apply: {
    onlyReads: (options) =>
      options.has("--check --stat --numstat --summary --cached --help") && !options.has("--apply"),
    valued: "-p --directory",
  },
  checkout: { places: movesOn("-b -B") },
  switch: { places: movesOn("-c -C --create") },
  restore: {
    onlyReads: (options) => options.has("-S --staged") && without("-W --worktree")(options),
    places: always,
    valued: "-s --source",
  },
  reset: { onlyReads: without("--hard --merge --keep"), places: always },
  clean: { onlyReads: given("-n --dry-run"), places: always, valued: "-e --exclude" },
  stash: { onlyReads: before("list show drop clear"), places: always, valued: "-m --message --output" },
  "worktree submodule sparse-checkout lfs bisect": { onlyReads: before("list status ls-files log"), places: always },
  rebase: { places: always, valued: "-x --exec" },
  "pull merge cherry-pick revert am": { places: always },
};

export function verbPlacesFiles(verb: string, args: string[]): boolean {
  const { places, onlyReads, valued } = rowFor(VERBS, verb) ?? {};
  const options = new Options(args, { valued });
  return places?.(options) === true && !onlyReads?.(options);
}

function onlyReads({ args: all, cwd }: Run): boolean {
  const { verb, args } = gitCommand(all, cwd);
  // Many settings name a program to run.
  const setsUp = all
    .slice(0, all.length - args.length)
    .some(
      (arg, at) =>
        /^--(?:config-env|exec-path)/.test(arg) ||
        (all[at - 1] === "-c" && !/^(?:color\.|core\.(?:quotepath|pager=cat$))/i.test(arg)),
    );
  const row = rowFor(VERBS, verb);
  return !setsUp && row?.onlyReads?.(new Options(args, row)) === true;
}

function savedPatch({ from: [source] = [] }: Stream): string | undefined {
  const start = isRead(source) ? readStart(source.path) : undefined;
  return start && start.length <= LIMITS.scriptBytes ? start.toString() : undefined;
}

function git(call: Call): Stream | undefined {
  const { verb, args, cwd } = gitCommand(call.args, call.scope.cwd);
  const row = rowFor(VERBS, verb);
  const options = new Options(args, row);
  const at = (paths: string[]): string[] => paths.map((path) => absolute(path, cwd));
  const own = call.args.slice(0, -args.length - 1);
  const alias = !row && verb !== "commit" && verb !== "" && aliasOf(verb, own, call.scope.trace.surroundings);
  // An alias cannot take the place of one of git's own verbs.
  if (alias && alias.replace(/^!git /, "").split(" ")[0] !== verb) {
    const start = alias.startsWith("!") ? alias.slice(1) : `git ${alias}`;
    return call.shell(`${start} "$@"`, { cwd, parameters: ["git", ...args] });
  }
  if (row?.valued?.includes("--output")) {
    call.mayWrite = options.mayHide("--output");
    call.pour(at(options.values("--output")), printed(), false);
  }
  switch (verb) {
    case "rev-parse":
      return options.has("--show-toplevel") ? printed(`${call.scope.trace.surroundings.root}\n`) : undefined;
    case "ls-files":
    case "grep":
    case "diff": {
      if (verb === "diff" && options.has("--no-index")) call.read(at(options.operands));
      if (verb !== "ls-files" && !options.has("-l --name-only")) return undefined;
      const paths = options.operands.slice(options.beforeDashes ?? (verb === "ls-files" ? 0 : options.operands.length));
      // In a pathspec a star crosses folders.
      return printed(
        `${(paths.length > 0 ? paths : [`*${UNKNOWN}`]).map((path) => (path.startsWith("*") ? `./**/${path}` : path)).join("\n")}\n`,
      );
    }
    case "add":
      // Only force adds an ignored file, which is the first step to sending it.
      return options.has("-f --force") ? void call.read(at(options.operands)) : undefined;
    case "rm":
    case "mv":
      if (verb === "mv" && options.has("-f --force"))
        call.overlay(at(options.operands.slice(-1)).filter((path) => kindOf(path) === "file"));
      // Git itself refuses to lose changes, so for the rules these files only go away.
      return options.has("--cached")
        ? undefined
        : call.remove(at(options.operands.slice(0, verb === "mv" ? -1 : undefined)), true, true);
    case "show":
      call.read(
        at(
          options.operands
            .filter((object) => object.includes(":"))
            .map((object) => object.slice(object.indexOf(":") + 1)),
        ),
      );
      return { ...printed(), origin: "file" };
    case "apply": {
      if (row?.onlyReads?.(options)) return undefined;
      const diff = options.operands.length > 0 ? call.read(options.operands) : call.input;
      const saved = diff.text === UNKNOWN && diff.origin === "file" && savedPatch(diff);
      return call.write(at(patchedFiles(saved || diff.text)), "in-place");
    }
    case "submodule": {
      const { operands } = new Options(args.slice(args.indexOf("foreach") + 1), { inOrder: true });
      return args.includes("foreach") ? call.shell(operands.join(" "), { cwd: `${cwd}/*` }) : undefined;
    }
    case "rebase":
      for (const source of options.values("-x --exec")) call.shell(source, { cwd });
      return undefined;
    case "bisect":
      return args[0] === "run" ? call.run(args.slice(1), { cwd }) : undefined;
    default:
      return undefined;
  }
}

export const GIT: Programs = {
  git: { follow: git, onlyReads, showsNoContent: ({ args }) => rowFor(VERBS, args[0] ?? "")?.showsNoContent === true },
};
