import { Lines } from "../../../core/base/lines.ts";
import { excerpt, introduced, type Spot, spotIn } from "../../../core/worktree/introduced.ts";
import { type Excepted, loadExceptions, loadSecrets } from "../../scan/index.ts";
import type { OptionsOf } from "../format.ts";
import { regexOf } from "../matching.ts";
import type { Checker } from "../model.ts";

const { reasonFor, secretRule } = loadExceptions();

export const textBan: Checker<OptionsOf<"text-ban">> = ({ options }, own) =>
  introduced(own, (text) => {
    const patterns = options.pattern.map((source) => regexOf(source, "gm"));
    const lines = new Lines(text);
    const spots: Spot[] = [];
    for (const [at, part] of (options.multiline ? [text] : text.replace(/\n$/, "").split("\n")).entries()) {
      for (const pattern of patterns) {
        for (const { 0: match, index } of part.search(pattern) < 0 ? [] : part.matchAll(pattern)) {
          const [start, end] = options.multiline
            ? [lines.spanAt(index)[0], lines.spanAt(index + match.length)[1]]
            : [0, part.length];
          const spot = spotIn(part.slice(start, end), index - start, index - start + match.length);
          spots.push({
            ...spot,
            line: options.multiline ? lines.numberAt(index) : at + 1,
            detail: `has ${excerpt(match.trim() || match)}`,
          });
        }
      }
    }
    return spots;
  });

export const secrets: Checker<{ exceptions: Excepted[] }> = (
  { options: { exceptions = [] }, on },
  own,
  { message },
) => {
  const spotsIn = (text: string, path: string): Spot[] => {
    const lines = new Lines(text);
    return loadSecrets()
      .secretsIn(text)
      .filter(({ kind }) => !reasonFor(path, secretRule(kind), exceptions))
      .map(({ kind, start, end }) => ({
        key: text.slice(start, end),
        line: lines.numberAt(start),
        detail: `has a credential (${kind})`,
      }));
  };
  const inMessage = on.length === 0 && message ? spotsIn(message, "") : [];
  return [...introduced(own, spotsIn), ...inMessage.map(({ detail }) => ({ detail: `The message ${detail}` }))];
};
