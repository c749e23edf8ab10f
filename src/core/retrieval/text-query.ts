import { specificity } from "./common-words.ts";
import { queryStems, type Reading } from "./stems.ts";
import { EVERYDAY_STEMS } from "./stop-words.ts";
import { isIdentifier, isUnspaced, runTogether, termsOf } from "./terms.ts";
import type { Passage, SearchFilter, TextIndex } from "./text-index.ts";

const TERM_LIMIT = 256;
const TYPICAL_PASSAGE_TERMS = 55;

/** Evidence from words alone. Unlike ranks, each means the same from one query to the next. */
export interface TextSignals {
  bm25: number;
  /** Rare identifiers that match whole. */
  identifiers: number;
  /** Neighbouring words that are neighbours in the passage too. */
  wordPairs: number;
  queryTerms: number;
  /** These two discount the words that are common in any project. */
  specificBm25: number;
  specificPairs: number;
  /** How much that is specific the query says in the store's own vocabulary. */
  knownMass: number;
  /** How many different words it takes to say that. */
  plainWords: number;
  /** How many passages long it is. Each is one more chance of a match. */
  queryLength: number;
}

export interface TextMatch {
  signals: TextSignals;
  /** The share of terms that query and passage have in common, from 0 to 1. */
  overlap: number;
  holdsAll: boolean;
}

const LEAST_PASSAGES = 100;
const EVERYDAY_SHARE = 0.15;

/** 1 for what one passage holds, near 0 for what all do. A small store is made up with imagined, ordinary passages. */
export function rarity(frequency: number, passages: number, isEveryday: boolean): number {
  const imagined = Math.max(0, LEAST_PASSAGES - passages);
  const total = passages + imagined + 1;
  const holding = Math.max(1, frequency) + (isEveryday ? imagined * EVERYDAY_SHARE : 0);
  return Math.max(0, Math.log(total / (holding + 0.5)) / Math.log(total / 1.5));
}

/** The start and end of a long sequence: a question usually stands before or after what was pasted. */
export function headAndTail<T>(items: T[], limit: number): T[] {
  return items.length <= limit ? items : [...items.slice(0, limit >> 1), ...items.slice(-(limit >> 1))];
}

/** BM25's worth of `count` uses of a term, in a text of this length against the typical one. */
export function saturated(count: number, relativeLength: number, k1 = 1.2, b = 0.75): number {
  return (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
}

export class TextQuery {
  /** Only for the terms that the index holds. */
  readonly frequencies: Map<string, number>;
  readonly rarities = new Map<string, number>();
  private readonly followers = new Map<string, Set<string>>();
  /** The term that each stem in another language stands for. */
  private readonly stems: Map<string, string>;
  private readonly required: string[];
  private readonly mass: number = 0;
  private readonly specificMass: number = 0;
  private readonly knownMass: number = 0;
  private readonly plainWords: number = 0;

  constructor(
    text: string,
    private readonly index: TextIndex,
    passages: number,
  ) {
    const sequence = termsOf(text);
    const terms = headAndTail([...new Set(sequence)], TERM_LIMIT);
    this.frequencies = index.frequencies(terms);
    this.stems = this.takeStems(text, new Set(terms));
    const spellings = terms.filter(isIdentifier).map(runTogether);
    this.required = terms.filter((term) => !spellings.includes(term));
    for (const term of terms) {
      const weight = rarity(this.frequencies.get(term) ?? 0, passages, EVERYDAY_STEMS.has(term));
      this.rarities.set(term, weight);
      this.followers.set(term, new Set());
      this.mass += weight;
      const specific = weight * specificity(term);
      this.specificMass += specific;
      if (isIdentifier(term)) continue;
      if (this.frequencies.has(term)) this.knownMass += specific;
      this.plainWords += isUnspaced(term) ? 0.5 : 1;
    }
    for (const [at, term] of sequence.entries()) this.followers.get(sequence[at - 1] ?? "")?.add(term);
  }

  /** Looks up the rarest terms that fit the budget of index entries, so a large store costs no more than a small. */
  candidates(limit: number, entryBudget: number, scope: SearchFilter): number[] {
    const chosen: string[] = [];
    let entries = 0;
    for (const [term, frequency] of [...this.frequencies].sort((a, b) => a[1] - b[1])) {
      entries += frequency;
      if (entries > entryBudget && chosen.length > 0) break;
      chosen.push(term);
    }
    const stems = [...this.stems].flatMap(([stem, term]) => (chosen.includes(term) ? stem : []));
    return this.index.match([...chosen, ...stems], limit, scope);
  }

  /** How often each query term stands in the passage, and which neighbouring two are neighbours there too. */
  tally(
    passage: Reading & { stems?: Reading },
    titleWeight: number,
  ): { counts: Map<string, number>; pairs: Set<string> } {
    const { terms, titleLength, stems } = passage;
    const counts = new Map<string, number>();
    const pairs = new Set<string>();
    for (let at = 0; at < terms.length; at++) {
      const term = terms[at] as string;
      const followers = this.followers.get(term);
      if (!followers) continue;
      counts.set(term, (counts.get(term) ?? 0) + (at < titleLength ? titleWeight : 1));
      if (followers.has(terms[at + 1] ?? "")) pairs.add(`${term} ${terms[at + 1]}`);
    }
    if (stems && this.stems.size > 0) {
      const byStem = this.tally(
        { ...stems, terms: stems.terms.map((stem) => this.stems.get(stem) ?? "") },
        titleWeight,
      );
      for (const [term, count] of byStem.counts) counts.set(term, Math.max(count, counts.get(term) ?? 0));
      for (const pair of byStem.pairs) pairs.add(pair);
    }
    return { counts, pairs };
  }

  /** Those that the index holds. A term is as frequent as the commonest of its forms. */
  private takeStems(text: string, terms: Set<string>): Map<string, string> {
    const stems = [...queryStems(text, (tags) => this.index.frequencies(tags))].filter(([, term]) => terms.has(term));
    const held = stems.length > 0 ? this.index.frequencies(stems.map(([stem]) => stem)) : new Map<string, number>();
    const found = stems.filter(([stem]) => held.has(stem));
    for (const [stem, term] of found)
      this.frequencies.set(term, Math.max(held.get(stem) ?? 0, this.frequencies.get(term) ?? 0));
    return new Map(found);
  }

  compare(passage: Passage): TextMatch {
    const { counts, pairs } = this.tally(passage, 2);
    const relativeLength = (passage.terms.length + passage.titleLength) / TYPICAL_PASSAGE_TERMS;
    passage.distinctTerms ??= new Set(passage.terms).size;
    let bm25 = 0;
    let specificBm25 = 0;
    let specificPairs = 0;
    let identifiers = 0;
    for (const [term, count] of counts) {
      const weight = this.rarities.get(term) ?? 0;
      const worth = weight * saturated(count, relativeLength);
      bm25 += worth;
      specificBm25 += worth * specificity(term);
      if (isIdentifier(term)) identifiers += weight;
    }
    for (const pair of pairs) for (const term of pair.split(" ")) specificPairs += specificity(term) / 2;
    return {
      signals: {
        bm25: bm25 / Math.sqrt(this.mass + 2),
        identifiers: Math.log1p(identifiers),
        wordPairs: Math.log1p(pairs.size),
        queryTerms: Math.log1p(this.rarities.size),
        specificBm25: specificBm25 / Math.sqrt(this.specificMass + 2),
        specificPairs: Math.log1p(specificPairs),
        knownMass: Math.log1p(this.knownMass),
        plainWords: Math.log1p(this.plainWords),
        queryLength: Math.log(Math.max(1, this.plainWords / TYPICAL_PASSAGE_TERMS)),
      },
      holdsAll: counts.size > 0 && this.required.every((term) => counts.has(term)),
      overlap: (2 * counts.size) / (this.rarities.size + passage.distinctTerms),
    };
  }
}
