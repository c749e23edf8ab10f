// Agents, tools and text against what a rule says of them.

import { fits } from "../../core/base/globs.ts";
import { PERSON } from "./model.ts";

/** A list of agent types, or of those that are left out, each behind a `!`. */
export function isFor(agents: string[], agent: string): boolean {
  const own = [agent.toLowerCase(), ...(agent === PERSON ? [] : agent === "main" ? ["agent"] : ["agent", "subagent"])];
  const wanted = agents.filter((name) => !name.startsWith("!"));
  return (
    !own.some((name) => agents.includes(`!${name}`)) &&
    (wanted.length === 0 || own.some((name) => wanted.includes(name)))
  );
}

export const isAmongTools = (tool: string, patterns: string[]): boolean => fits(tool.toLowerCase(), patterns);

/** JavaScript's syntax, with `(?i)` at the start for any letter case. */
export function regexOf(source: string, flags = ""): RegExp {
  const anyCase = source.startsWith("(?i)");
  return new RegExp(
    anyCase ? source.slice(4) : source,
    flags + (anyCase ? "i" : "") + (/\\[pP]\{/.test(source) ? "u" : ""),
  );
}

/** Unlike `RegExp.escape`, it leaves the text fit to read. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
