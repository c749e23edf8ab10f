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

const fits = (word: string, pattern: string): boolean =>
  pattern.split("|").some((choice) => (choice.endsWith("*") ? word.startsWith(choice.slice(0, -1)) : word === choice));

function hasFlag(args: string[], pattern: string): boolean {
  const isInCluster = (arg: string): boolean =>
    /^-[a-zA-Z]{2,4}$/.test(arg) && [...arg.slice(1)].some((letter) => fits(`-${letter}`, pattern));
  return args.some((arg) => fits(arg, pattern) || fits(arg.split("=")[0] ?? "", pattern) || isInCluster(arg));
}

/** A word right after a flag may be that flag's value, so it may be passed over. */
function startsWith(args: string[], words: string[]): boolean {
  // Which of the pattern's words can be next, after each argument.
  let next = new Set([0]);
  for (const [at, arg] of args.entries()) {
    if (next.has(words.length) || arg === "--") break;
    if (arg.startsWith("-") || arg.startsWith("+")) continue;
    const before = args[at - 1] ?? "";
    const after = new Set(before.startsWith("-") && !before.includes("=") ? next : []);
    for (const index of next) {
      const isGap = words[index] === "...";
      if (isGap) after.add(index);
      const wanted = index + Number(isGap);
      if (fits(arg, words[wanted] ?? "")) after.add(wanted + 1);
    }
    next = after;
  }
  return next.has(words.length);
}

/** Whether the arguments are this one use of their program. */
function isUse(args: string[], use: string): boolean {
  const parts = use.split(" ").filter(Boolean);
  const flags = parts.filter((part) => part.startsWith("-") || part.startsWith("!"));
  const hasFlags = flags.every((flag) => (flag.startsWith("!") ? !hasFlag(args, flag.slice(1)) : hasFlag(args, flag)));
  return (
    hasFlags &&
    startsWith(
      args,
      parts.filter((part) => !flags.includes(part)),
    )
  );
}

/** As a project writes it: the program, and then a use of it. */
export function isAnyOf({ program, args }: Pick<Run, "program" | "args">, commands: string[]): boolean {
  return commands.some((command) => {
    const [name = "", ...use] = command.split(" ");
    return fits(program, name.split("|").map(nameOf).join("|")) && isUse(args, use.join(" "));
  });
}

/** The start of the command, if it is one of these uses. */
export function useOf({ program, args }: Run, uses: Uses): string | undefined {
  const row = rowFor(uses, program);
  if (row === undefined || args[0] === "help" || args.at(-1) === "help" || args.at(-1) === "-h" || isRehearsal(args))
    return undefined;
  return row.split(",").some((use) => isUse(args, use)) ? quoted(program, args) : undefined;
}

/** A command's first words, to name it in a message. */
export function quoted(program: string, args: string[]): string {
  const words = [program, ...args.slice(0, 6).map((arg) => (arg.length > 60 || /[\0\n]/.test(arg) ? "…" : arg))];
  return `\`${words.join(" ")}${args.length > 6 ? " …" : ""}\``;
}
