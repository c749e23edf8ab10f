// Whether anything that was found bears on the query. Some chunk is always the nearest, and most queries share a word
// with any corpus.
import { specificity } from "../../../core/retrieval/common-words.ts";
import { isIdentifier } from "../../../core/retrieval/terms.ts";
import type { TextQuery } from "../../../core/retrieval/text-query.ts";
import type { Ranked } from "./rank.ts";

const LEADERS = 10;

export function bearingSignals(ranked: Ranked[], words: TextQuery): Record<string, number> {
  const leaders = ranked.slice(0, LEADERS);
  const terms = [...words.rarities.keys()];
  const weight = (term: string): number => Math.sqrt((words.rarities.get(term) ?? 0) * specificity(term));
  const mass = (some: Iterable<string>): number => [...some].reduce((sum, term) => sum + weight(term), 0);
  const whole = mass(terms) || 1;
  const best = (value: (hit: Ranked) => number | undefined): number => Math.max(0, ...leaders.map((hit) => value(hit) ?? 0));
  const tallies = new Map(leaders.map((hit) => [hit, words.tally(hit, 1)]));
  const unknown = terms.filter((term) => !words.frequencies.has(term));
  const out = {
    unknown: mass(unknown) / whole,
    unknownMass: mass(unknown.filter((t) => !isIdentifier(t))),
    unknownId: Number(unknown.some(isIdentifier)),
    held: best((hit) => mass(tallies.get(hit)?.counts.keys() ?? [])) / whole,
    heldMass: Math.log1p(best((hit) => mass(tallies.get(hit)?.counts.keys() ?? []))),
    heldAny: mass(new Set([...tallies.values()].flatMap(({ counts }) => [...counts.keys()]))) / whole,
    pairs: best((hit) => hit.signals.wordPairs),
    pairCount: Math.log1p(best((hit) => tallies.get(hit)?.pairs.size)),
    length: Math.log1p(terms.length),
    single: Number(terms.length === 1),
    cosine: best((hit) => hit.cosine),
    codeCos: best((hit) => (hit.role === "source" ? hit.cosine : 0)),
    allCos: Math.max(0, ...ranked.map((h) => h.cosine ?? 0)),
    chunk: best((hit) => hit.inProject.chunkWords),
    file: best((hit) => hit.inProject.fileWords),
    name: best((hit) => hit.inProject.nameWords),
    outline: best((hit) => hit.inProject.outlineWords),
    top: (ranked[0] ? ranked[0].score - ranked[0].bonus : 0) / 10,
    bonus: best((hit) => hit.bonus),
    rare: terms.reduce((s, t) => s + (words.rarities.get(t) ?? 0), 0) / (terms.length || 1),
    scarce: mass(terms.filter((t) => (words.frequencies.get(t) ?? 0) < 4)) / whole,
    specific: terms.reduce((s, t) => s + specificity(t), 0) / (terms.length || 1),
  };
  globalThis.GATE = out;
  return out;
}
