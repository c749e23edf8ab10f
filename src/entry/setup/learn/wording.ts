import { counted, printable } from "../../../core/base/words.ts";
import type { Learned, Learning } from "./learn.ts";
import type { Found } from "./sources.ts";

export const WHAT_IS_KEPT = "What Rutter keeps of them is redacted, stays on this machine, and can be erased.";

const total = (parts: { count: number }[]): number => parts.reduce((sum, { count }) => sum + count, 0);
const some = (count: number, noun: string): string[] => (count > 0 ? [counted(count, noun)] : []);

/** Counts alone, since it is stored. */
export const foundInBrief = ({ sessions, commits, notes, decisions }: Found): string =>
  [
    ...some(total(sessions), "past session"),
    ...some(commits, "commit"),
    ...some(total(decisions), "decision"),
    ...some(total(notes), "note"),
  ].join(", ");

export function foundLines({ sessions, commits, notes, decisions }: Found): string[] {
  const lines = [
    ...sessions.map(({ agent, count }) => `${counted(count, "past session")} of ${agent}`),
    ...some(commits, "commit message"),
    ...decisions.map(({ path, count }) => `${counted(count, "decision record")} in ${printable(path)}`),
    ...notes.map(({ agent, count }) => `${counted(count, "note")} that ${agent} wrote for itself`),
  ];
  return lines.length > 0
    ? ["Found in this project's past:", ...lines.map((line) => `  ${line}`)]
    : ["Found no past sessions, commits, decision records or notes."];
}

function importLine({ path, added, updated, not_current }: Learned["imports"][number]): string[] {
  if (added + updated === 0) return [];
  const remarks = [updated > 0 && `${updated} updated`, not_current > 0 && `${not_current} no longer in force`];
  const aside = remarks.filter(Boolean).join(", ");
  return [`Imported ${counted(added, "memory", "memories")} from ${path}${aside && ` (${aside})`}.`];
}

function learnedLines({ sessions, commits, lessons, traps, imports, skipped }: Learned): string[] {
  const searchable = [...some(sessions, "session"), ...some(commits, "commit")].join(" and ");
  const commonest = lessons > traps.length ? " The commonest:" : "";
  return [
    searchable
      ? `History is on: \`rutter knowledge search\` covers ${searchable}.`
      : "History is on: sessions and commits will be searchable from now on.",
    ...imports.flatMap(importLine),
    ...skipped.map((why) => `Skipped: ${why}`),
    ...(lessons > 0
      ? [`${counted(lessons, "lesson is", "lessons are")} known from commands that failed.${commonest}`]
      : []),
    ...traps.map(
      ({ id, gist, error, sessions }) => `  [${id}] ${gist}\n      In ${counted(sessions, "session")}: ${error}`,
    ),
  ];
}

export function learningLines({ found, learned, asked }: Learning): string[] {
  const outcome = learned ? learnedLines(learned) : ["Nothing was learned from them. `rutter memory learn` does that."];
  return [...(asked ? [] : foundLines(found)), ...outcome];
}
