// How a question about the past is worded, as against what it is about.

import { clipped, QUERY_CHARACTER_LIMIT } from "../../../core/retrieval/query.ts";
import { termsOf } from "../../../core/retrieval/terms.ts";

const LOOKS_BACK =
  /^\W*(?:why|when|where|what|how|who|which)(?: \w+){0,2} (?:did|was|were)\b|\b(?:did|have|had) (?:we|i|you)\b|\blast (?:time|week|month|session)\b/i;
const ASKING =
  /\b(?:did|have) (?:we|i|you) (?:ever |last |first |already )?(?:seen?|hit|g[eo]t|talk(?:ed)?|discuss(?:ed)?|decided?)\b(?: this(?: error)?\b)?|\blast (?:time|week|month|session)\b/gi;

/** Whoever asks seldom uses the verb that was used then. */
const CHANGES = [
  "drop remove delete deprecate abandon retire",
  "switch migrate move replace",
  "add introduce implement",
  "choose chose pick decide",
];
const REASON =
  /\b(?:because|reasons?|root cause|rationale|trade-?offs?|instead of|rather than|so that|to avoid|why)\b/i;

export const looksBack = (query: string): boolean => LOOKS_BACK.test(query);

export class Question {
  /** Without the words that only ask. */
  readonly subject: string;
  readonly asksWhy: boolean;
  /** The question's own term for a change, by each term that means the same. */
  readonly verbs = new Map<string, string>();

  constructor(query: string) {
    const whole = clipped(query, QUERY_CHARACTER_LIMIT).trim();
    const rest = whole.replace(ASKING, " ").replace(/^\s*(?:where|when)?\s[\s:?]+|[\s?]+$/gi, "");
    const terms = termsOf(rest);
    this.subject = terms.length > 0 ? rest : whole;
    this.asksWhy = /^\W*why\b/i.test(whole);
    for (const alike of looksBack(whole) || this.asksWhy ? CHANGES.map((words) => termsOf(words)) : []) {
      const own = alike.find((term) => terms.includes(term));
      if (own) for (const term of alike) this.verbs.set(term, terms.includes(term) ? term : own);
    }
  }

  inOwnWords(terms: string[]): string[] {
    return this.verbs.size > 0 ? terms.map((term) => this.verbs.get(term) ?? term) : terms;
  }

  isAnsweredBy(text: string): boolean {
    return this.asksWhy && REASON.test(text);
  }
}
