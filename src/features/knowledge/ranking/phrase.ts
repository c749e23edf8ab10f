import { isIdentifier, termsOf } from "../../../core/retrieval/terms.ts";
import { unescaped } from "../wording.ts";

const TERM_LIMIT = 64;
const QUOTATION_WORDS = 10;
const SEPARATORS = /[\s!-/:-@[-`{-~\u2010-\u2027\u3000-\u3002\uff01-\uff0f]+/g;

const literally = (text: string): string => unescaped(text).replace(/\s+/g, " ");
const asWords = (text: string): string => text.toLowerCase().replace(SEPARATORS, " ");

/** Whether `wanted` stands in the three texts together, touching the middle one, and is no part of a longer word. */
function standsIn(wanted: string, [before = "", own = "", after = ""]: string[]): boolean {
  const whole = [before, own, after].map((text) => text.trim()).join(" ");
  const ownStart = before.trim().length + 1;
  const ownEnd = ownStart + own.trim().length;
  const runsOn = (a = "", b = ""): boolean => /^\w\w$/.test(a + b);
  for (
    let at = whole.indexOf(wanted, ownStart - wanted.length);
    at >= 0 && at < ownEnd;
    at = whole.indexOf(wanted, at + 1)
  ) {
    if (!runsOn(whole[at - 1], wanted[0]) && !runsOn(wanted.at(-1), whole[at + wanted.length])) return true;
  }
  return false;
}

/** Text that a file may hold just as it was typed. */
export class Phrase {
  readonly literal: string;
  private readonly words: string;
  readonly terms: string[];
  readonly isOneWord: boolean;
  /** A quoted or long phrase, or an identifier alone, is no coincidence where it stands. */
  readonly isDistinctive: boolean;
  /** It is in quotation marks, or too long to be anything but a quotation. */
  readonly isQuotation: boolean;

  constructor(text: string, isQuoted: boolean) {
    this.literal = literally(text).trim();
    this.words = asWords(this.literal).trim();
    this.terms = termsOf(this.literal).slice(0, TERM_LIMIT);
    const typed = this.literal.split(" ").length;
    this.isOneWord = typed === 1 && !/[\u0250-\uffff]/.test(this.literal);
    this.isQuotation = isQuoted || typed >= QUOTATION_WORDS;
    this.isDistinctive =
      isQuoted || (this.isOneWord ? this.terms.some(isIdentifier) : Math.max(typed, this.terms.length) > 2);
  }

  /** Its terms, whole or in halves, since it may run from one chunk into the next. One word needs no lookup. */
  get lookups(): string[][] {
    const { terms } = this;
    if (this.isOneWord || terms.length === 0) return [];
    return terms.length >= 6 ? [terms.slice(0, terms.length >> 1), terms.slice(terms.length >> 1)] : [terms];
  }

  /** How it stands in a chunk, given with its neighbours: to the letter, or apart from case and punctuation. */
  corpusState(texts: string[]): "literal" | "words" | undefined {
    if (this.words && !standsIn(this.words, texts.map(asWords))) return undefined;
    return standsIn(this.literal, texts.map(literally)) ? "literal" : this.words ? "words" : undefined;
  }
}
