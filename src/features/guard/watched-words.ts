// Runs at build time, as a macro, so that the shortcut knows the rules' tables without loading them.
import { rowFor } from "../../core/shell/table.ts";
import { PACKS } from "./packs/index.ts";

/** For each program, the last word of every use that some rule fires on: no such use can do without it. */
export function watchedWords(programs: string): Record<string, string[]> {
  const rules = PACKS.flatMap((pack) => pack.rules);
  const wordsOf = (program: string): string[] =>
    rules
      .flatMap(({ uses = {} }) => rowFor(uses, program)?.split(",") ?? [])
      .flatMap((use) => (use.split(" ").findLast((word) => /^[^-!]/.test(word)) ?? "*").split("|"));
  return Object.fromEntries(programs.split(" ").map((program) => [program, [...new Set(wordsOf(program))]]));
}
