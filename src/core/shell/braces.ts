import { PastLimit } from "./effects.ts";

const CHOICE_LIMIT = 4096;
const RANGE_LIMIT = 32;

/** A long range, or one of letters, stands as a wildcard. */
function rangeOf(list: string): string[] {
  const [first = Number.NaN, last = Number.NaN] = list.split("..").map(Number);
  const count = Math.abs(last - first) + 1;
  if (!(count <= RANGE_LIMIT) || (list.startsWith("0") && !list.startsWith("0."))) return ["*"];
  return Array.from({ length: count }, (_, at) => String(Math.min(first, last) + at));
}

export function expandBraces(text: string): string[] {
  const finished = new Set<string>();
  const waiting = [text];
  for (let work = 0, next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    work += 1 + next.length / 1000;
    if (work > CHOICE_LIMIT) throw new PastLimit("it expands to too many words");
    const group = [...next.matchAll(/\{([^{}]*)\}/g)].find(
      ([, list = ""]) => list.includes(",") || list.includes(".."),
    );
    if (!group) finished.add(next);
    else {
      const [whole, list = ""] = group;
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + whole.length)];
      for (const choice of (list.includes(",") ? list.split(",") : rangeOf(list)).reverse())
        waiting.push(before + choice + after);
    }
  }
  return [...finished];
}
