import { type ArgDef, type CommandDef, renderUsage } from "citty";
import type { Operation } from "../../core/operation/operation.ts";
import { NOUNS, ROLE_HELP, wordsOf } from "./commands.ts";
import { type Flag, flagsOf } from "./flags.ts";

const ABOUT = "Project memory, searchable documents, guards, evidence and safe parallel work for coding agents.";

const GLOBAL_ARGS: Record<string, ArgDef> = {
  project: { type: "string", valueHint: "DIR", description: "Any folder of the project; by default, the current one" },
  json: { type: "boolean", description: "Print the result as JSON" },
};

function argOf({ type, positional, required, choices, fallback, help: description }: Flag): ArgDef {
  if (type === "boolean") return { type, description };
  const common = { description, required, default: String(fallback ?? "") || undefined };
  if (positional) return { ...common, type: "positional" };
  return choices ? { ...common, type: "enum", options: choices } : { ...common, type: "string" };
}

function subCommandsOf(commands: Operation[], depth: number): Record<string, CommandDef> {
  return Object.fromEntries(
    commands.map((command) => {
      const words = wordsOf(command);
      const word = words[depth] ?? "";
      const description =
        words.length > depth + 1
          ? NOUNS[words.slice(0, depth + 1).join(" ")]
          : command.summary.replace(/(?<=\.) .*/, "");
      return [word, { meta: { description } }];
    }),
  );
}

/** Help for a command, for a noun's commands, or with no words for all of them. */
export async function helpFor(words: string[], commands: Operation[]): Promise<string> {
  const [first = ""] = words;
  if (Object.hasOwn(ROLE_HELP, first)) return `rutter ${first}: ${ROLE_HELP[first]}`;
  const under = commands.filter((command) => words.every((word, at) => wordsOf(command)[at] === word));
  const exact = under.find((command) => wordsOf(command).length === words.length);
  const meta = { name: ["rutter", ...words].join(" "), description: exact?.summary ?? NOUNS[words.join(" ")] ?? ABOUT };
  const own = Object.fromEntries((exact ? flagsOf(exact) : []).map((flag) => [flag.name, argOf(flag)]));
  const usage = await renderUsage({
    meta,
    args: { ...own, ...GLOBAL_ARGS },
    subCommands:
      under.length > 1 || !exact
        ? subCommandsOf(
            under.filter((command) => command !== exact),
            words.length,
          )
        : undefined,
  });
  const roles = words.length === 0 ? `\nHarnesses and Rutter itself run: ${Object.keys(ROLE_HELP).join(", ")}.` : "";
  return (process.stdout.isTTY ? usage + roles : Bun.stripANSI(usage + roles)).replace(/ +$/gm, "").trimEnd();
}
