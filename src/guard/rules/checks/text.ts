import { Lines } from "../../../base/lines.ts";
import { mayMatch } from "../../../base/needles.ts";
import { findCredentials } from "../../../secrets/credentials.ts";
import type { OptionsOf } from "../format.ts";
import { regexOf } from "../matching.ts";
import type { Check } from "../model.ts";
import { excerpt, introduced, keyOf, type Spot } from "./introduced.ts";

let lowered = { text: "", lower: "" };

/** Many rules look at one text in turn. */
function lowerOf(text: string): string {
  if (lowered.text !== text) lowered = { text, lower: text.toLowerCase() };
  return lowered.lower;
}

export const textBan: Check<OptionsOf<"text-ban">> = ({ options, needles = [] }, own) =>
  introduced(own, (text) => {
    if (!mayMatch(needles, lowerOf(text))) return [];
    const patterns = options.pattern.map((source) => regexOf(source, "gm"));
    const lines = new Lines(text);
    const spots: Spot[] = [];
    for (const [at, part] of (options.multiline ? [text] : text.replace(/\n$/, "").split("\n")).entries()) {
      for (const pattern of patterns) {
        for (const { 0: match, index } of part.search(pattern) < 0 ? [] : part.matchAll(pattern)) {
          const [start, end] = options.multiline
            ? [lines.spanAt(index)[0], lines.spanAt(index + match.length)[1]]
            : [0, part.length];
          const key = keyOf(part.slice(start, end), index - start, index - start + match.length);
          spots.push({
            key,
            line: options.multiline ? lines.numberAt(index) : at + 1,
            detail: `has ${excerpt(match.trim() || match)}`,
          });
        }
      }
    }
    return spots;
  });

export const secrets: Check<unknown> = (_, own) =>
  introduced(own, (text) => {
    const lines = new Lines(text);
    // One secret can be of several kinds, and the first is the most exact.
    const found = Map.groupBy([...findCredentials(text)], ({ start }) => lines.numberAt(start));
    return [...found].map(([line, all]) => ({
      key: all.map(({ start, end }) => text.slice(start, end)).join(),
      line,
      detail: `has a credential (${all[0]?.kind})`,
    }));
  });
