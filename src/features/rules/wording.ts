import type { Ruling } from "../guard/rule.ts";
import type { Breach, Fault } from "./model.ts";

const SHOWN = 5;

export const sentenceOf = ({ path, line, detail }: Fault): string =>
  `${path ? `${path}${line ? `:${line}` : ""} ` : ""}${detail}${/[.\n]$/.test(detail) ? "" : "."}`;

/** One for each rule. A rule that could not look at most asks. */
export function rulingsOf(breaches: Breach[]): Ruling[] {
  return [...Map.groupBy(breaches, ({ rule }) => rule)].map(([rule, own]) => {
    const sentences = [...new Set(own.map(sentenceOf))];
    const more = sentences.length > SHOWN ? ` And ${sentences.length - SHOWN} more.` : "";
    const isUnchecked = own.every(({ unchecked }) => unchecked);
    return {
      pack: "project",
      rule: rule.name,
      level: isUnchecked && rule.level === "deny" ? "ask" : rule.level,
      what: sentences.slice(0, SHOWN).join(" ") + more,
      advice: rule.message.trim(),
      paths: [],
    };
  });
}

export const linesOf = (breaches: Breach[]): string[] =>
  rulingsOf(breaches).map(({ rule, what, advice }) => `Rutter (${rule}): ${what} ${advice}`);
