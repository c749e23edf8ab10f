import type { Run } from "./effects.ts";
import { nameOf } from "./paths.ts";
import { isAmong, rowFor, type Table } from "./table.ts";

/**
 * For each program, its uses, separated by commas. A use is the words that it starts with, and any flags that it
 * must have (or with `!`, lack). `a|b` is either, `*` is any word, `a*` any that starts so, and `...` any few words.
 */
export type Uses = Table<string>;

const REHEARSALS = "--dry-run --dryrun --dry --noop --help --version --what-if --syntax-check --check --preview";

/** A dry run, or a call for help. */
export function isRehearsal(args: string[]): boolean {
  return args.some((arg) => {
    const [name = "", value] = arg.split("=");
    return (
      (isAmong(name, REHEARSALS) &&
        value !== "false" &&
        value !== "none" &&
        !(name === "--version" && args.length > 1)) ||
      arg === "-DdryRun=true" ||
      (arg.startsWith("deploy:") && /:(check|dry|dry-run|preview|plan|diff|status)$/.test(arg))
    );
  });
}

/** One use, split up. Each word and flag is a list of choices. */
interface Use {
  words: string[][];
  flags: string[][];
  withoutFlags: string[][];
}

function parseUse(text: string): Use {
  const use: Use = { words: [], flags: [], withoutFlags: [] };
  for (const part of text.split(" ").filter(Boolean)) {
    if (part.startsWith("!")) use.withoutFlags.push(part.slice(1).split("|"));
    else use[part.startsWith("-") ? "flags" : "words"].push(part.split("|"));
  }
  return use;
}

const fits = (word: string, choices: string[] = []): boolean =>
  choices.some((choice) => (choice.endsWith("*") ? word.startsWith(choice.slice(0, -1)) : word === choice));

function hasFlag(args: string[], choices: string[]): boolean {
  const isInCluster = (arg: string): boolean =>
    /^-[a-zA-Z]{2,4}$/.test(arg) && [...arg.slice(1)].some((letter) => fits(`-${letter}`, choices));
  return args.some((arg) => fits(arg, choices) || fits(arg.split("=")[0] ?? "", choices) || isInCluster(arg));
}

/** A word right after a flag may be that flag's value, so it may be passed over. */
function startsWith(args: string[], words: string[][]): boolean {
  // Which of the pattern's words can be next, after each argument.
  let next = new Set([0]);
  for (const [at, arg] of args.entries()) {
    if (next.size === 0 || next.has(words.length) || arg === "--") break;
    if (arg.startsWith("-") || arg.startsWith("+")) continue;
    const before = args[at - 1] ?? "";
    const after = new Set(before.startsWith("-") && !before.includes("=") ? next : []);
    for (const index of next) {
      const isGap = words[index]?.[0] === "...";
      if (isGap) after.add(index);
      const wanted = index + Number(isGap);
      if (fits(arg, words[wanted])) after.add(wanted + 1);
    }
    next = after;
  }
  return next.has(words.length);
}

/** Whether the arguments are this one use of their program. */
const isUse = (args: string[], { words, flags, withoutFlags }: Use): boolean =>
  startsWith(args, words) &&
  flags.every((flag) => hasFlag(args, flag)) &&
  !withoutFlags.some((flag) => hasFlag(args, flag));

/** As a project writes it: the program, and then a use of it. */
export function isAnyOf({ program, args }: Pick<Run, "program" | "args">, commands: string[]): boolean {
  return commands.some((command) => {
    const [name = "", ...use] = command.split(" ");
    return fits(program, name.split("|").map(nameOf)) && isUse(args, parseUse(use.join(" ")));
  });
}

const parsedRows = new Map<string, Use[]>();

/** The start of the command, if it is one of these uses. */
export function useOf({ program, args }: Run, uses: Uses): string | undefined {
  const row = rowFor(uses, program);
  if (row === undefined) return undefined;
  const isOne = parsedRows.getOrInsertComputed(row, () => row.split(",").map(parseUse)).some((use) => isUse(args, use));
  const isHelp = args[0] === "help" || args.at(-1) === "help" || args.at(-1) === "-h";
  return isOne && !isHelp && !isRehearsal(args) ? quoted(program, args) : undefined;
}

/** A command's first words, to name it in a message. */
export function quoted(program: string, args: string[]): string {
  const words = [program, ...args.slice(0, 6).map((arg) => (arg.length > 60 || /[\0\n]/.test(arg) ? "…" : arg))];
  return `\`${words.join(" ")}${args.length > 6 ? " …" : ""}\``;
}
