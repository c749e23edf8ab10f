// citty's own parser accepts unknown flags and takes a value such as "--no-verify fails" for a flag, so the
// command line is read with the runtime's parser, and citty writes the help.
import { parseArgs } from "node:util";
import { usageFailure } from "../../core/base/failure.ts";
import { decodeText } from "../../core/base/files.ts";
import { readStdin } from "../../core/base/stdin.ts";
import { type Operation, parseInput } from "../../core/operation/operation.ts";
import { wordsOf } from "./commands.ts";
import { type Flag, flagsOf } from "./flags.ts";

const STDIN_LIMIT = 4 * 1024 * 1024;

const GLOBAL_OPTIONS = {
  project: { type: "string" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

export interface Globals {
  project: string | undefined;
  json: boolean;
  help: boolean;
}

function tokensOf(args: string[], flags: Flag[]) {
  const own = flags.map(({ name, type }) => [name, { type: type === "boolean" ? "boolean" : "string" }]);
  return parseArgs({ args, options: { ...GLOBAL_OPTIONS, ...Object.fromEntries(own) }, strict: false, tokens: true });
}

/** The words and the flags that every command has. Given the command, its flags' values are not taken for either. */
export function skim(args: string[], operation?: Operation): Globals & { words: string[] } {
  const { values, positionals } = tokensOf(args, operation ? flagsOf(operation) : []);
  const { project, json, help } = values as Record<string, unknown>;
  return {
    words: positionals,
    project: typeof project === "string" ? project : undefined,
    json: json === true,
    help: help === true,
  };
}

function converted({ type }: Flag, values: string[]): unknown {
  if (type === "list") return values;
  const text = values.join(" ");
  if (type === "boolean" && /^(true|false)$/.test(text)) return text === "true";
  return type === "number" && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

export async function readInput(args: string[], operation: Operation): Promise<unknown> {
  const flags = flagsOf(operation);
  const command = `rutter ${wordsOf(operation).join(" ")}`;
  const refuse = (problem: string): Error => usageFailure(`${problem} See \`${command} --help\`.`);
  const restFlag = flags.find(({ field }) => field === operation.cli?.rest);
  const end = restFlag && args.includes("--") ? args.indexOf("--") : args.length;
  const { tokens, positionals } = tokensOf(args.slice(0, end), flags);
  const given = new Map<Flag, string[]>(restFlag && end < args.length ? [[restFlag, args.slice(end + 1)]] : []);

  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const flag = flags.find(({ name }) => name === token.name);
    if (!flag && !Object.hasOwn(GLOBAL_OPTIONS, token.name)) {
      throw refuse(
        `${token.rawName.slice(0, 40)} is not a flag of this command. Put -- before text that starts with a dash.`,
      );
    }
    const takesValue = flag ? flag.type !== "boolean" : token.name === "project";
    const nextIsFlag =
      !token.inlineValue &&
      [...flags.map(({ name }) => `--${name}`), "--json", "--project"].includes(token.value ?? "");
    if (takesValue && (token.value === undefined || nextIsFlag)) throw refuse(`${token.rawName} needs a value.`);
    if (!flag) continue;
    if (given.has(flag) && flag.type !== "list") throw refuse(`${token.rawName} is given twice.`);
    given.set(flag, [...(given.get(flag) ?? []), token.value ?? "true"]);
  }

  const words = positionals.slice(wordsOf(operation).length);
  for (const flag of flags.filter((one) => one.positional && !given.has(one))) {
    // A lone text, such as a query, may be typed without quotes.
    const takesRest =
      flag.type === "list" || (flag.field === operation.cli?.stdin && operation.cli.positionals?.length === 1);
    if (words.length > 0) given.set(flag, words.splice(0, takesRest ? words.length : 1));
  }
  if (words.length > 0) throw refuse("There are too many arguments. Put quotes around text that has spaces.");

  const raw = Object.fromEntries([...given].map(([flag, values]) => [flag.field, converted(flag, values)]));
  const fromStdin = operation.cli?.stdin;
  if (fromStdin && raw[fromStdin] === "-") raw[fromStdin] = decodeText(await readStdin(STDIN_LIMIT), "Standard input");
  return parseInput(operation, raw, (path) => {
    const flag = flags.find(({ field }) => field === path.split(".")[0]);
    return flag?.positional ? flag.name.toUpperCase() : `--${flag?.name ?? path}`;
  });
}
