import { plainCommands } from "./plain.ts";
import { isAmong } from "./table.ts";

const READ_FILES = "cat nl head tail grep egrep fgrep rg cut uniq diff less tac comm column paste join rev od fold";

export const READ_NO_CONTENT =
  "ls wc echo printf pwd tr file stat du df tree basename dirname readlink which date true sleep ps whoami uname " +
  "hostname md5sum sha256sum seq yes alias type id groups history cal free uptime lsof ss ping dig pstree top man test [";

const GIT_LOOKS =
  "status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog cat-file merge-base branch remote";

/** Whether a word that starts with a dash holds any of these letters. */
function hasOption(args: string[], letters: string): boolean {
  for (const arg of args) {
    for (const letter of arg.startsWith("-") ? letters : "") if (arg.includes(letter)) return true;
  }
  return false;
}

/** Whether it is a program that prints files, called so that it writes none. */
export function onlyPrints(program: string, args: string[]): boolean {
  if (program === "sed" || program === "awk") return !hasOption(args, "iI");
  return program === "sort" ? !hasOption(args, "o") : isAmong(program, READ_FILES);
}

/** Whether a run is sure to leave the worktree's files as they are. */
export function onlyLooks(program: string, args: string[]): boolean {
  if (isAmong(program, READ_NO_CONTENT) || isAmong(program, "cd mkdir jq false export set exit realpath")) return true;
  if (program === "git")
    return (
      isAmong(args[args[0] === "--no-pager" ? 1 : 0] ?? "", GIT_LOOKS) &&
      !args.some((arg) => arg.startsWith("--output"))
    );
  if (program === "xargs") {
    const start = args.findIndex((arg) => !arg.startsWith("-"));
    return start < 0 || onlyLooks(args[start] as string, args.slice(start + 1));
  }
  if (program !== "find")
    return (
      onlyPrints(program, args) &&
      !(program === "awk" && args.some((arg) => arg.includes(">") || arg.includes("system")))
    );
  return args.every((arg, at) =>
    arg.startsWith("-exec")
      ? onlyLooks(args[at + 1] ?? "", args.slice(at + 2))
      : arg !== "-delete" && !arg.startsWith("-ok") && !arg.startsWith("-fp"),
  );
}

const PLAIN_LIMIT = 4000;

/** Undefined for one that needs the parser, or is so long that splitting it would be no shortcut. */
export const shortAndPlain = (command: string): string[][] | undefined =>
  command.length < PLAIN_LIMIT ? plainCommands(command) : undefined;

export const surelyOnlyLooks = (command: string): boolean =>
  shortAndPlain(command)?.every(([program = "", ...args]) => onlyLooks(program, args)) === true;
