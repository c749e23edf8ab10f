import type { Ruling } from "../../core/decision/decision.ts";
import type { Fault } from "../../core/worktree/introduced.ts";
import type { Breach } from "./model.ts";

const SHOWN = 5;

export const sentenceOf = ({ path, line, detail }: Fault): string =>
  `${path ? `${path}${line ? `:${line}` : ""} ` : ""}${detail}${/[.\n]$/.test(detail) ? "" : "."}`;

/** One for each rule. A rule that could not look at most asks. */
export function rulingsOf(breaches: Breach[], isShadow = false): Ruling[] {
  return [...Map.groupBy(breaches, ({ rule }) => rule)].map(([rule, own]) => {
    const sentences = [...new Set(own.map(sentenceOf))];
    const more = sentences.length > SHOWN ? ` And ${sentences.length - SHOWN} more.` : "";
    const isUnchecked = own.every(({ unchecked }) => unchecked);
    return {
      pack: "project",
      rule: rule.name,
      level: isUnchecked && rule.level === "deny" ? "ask" : rule.level,
      line: `Rutter (${rule.name}): ${sentences.slice(0, SHOWN).join(" ")}${more} ${rule.message.trim()}`,
      isShadow,
      unchecked: own.some(({ unchecked }) => unchecked),
    };
  });
}

export const linesOf = (breaches: Breach[]): string[] => rulingsOf(breaches).flatMap(({ line }) => line ?? []);

export const namesOf = (breaches: Breach[]): string[] => [...new Set(breaches.map(({ rule }) => rule.name))];
