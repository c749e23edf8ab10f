// What a query asks for beyond its words: a phrase as it stands, or the definition of a name.
import { STOP_WORDS } from "../../retrieval/stop-words.ts";
import { isIdentifier, termsOf } from "../../retrieval/terms.ts";
import { isAmong } from "../../shell/table.ts";
import { definitionTerm, unescaped } from "../wording.ts";

const PHRASE_TERM_LIMIT = 64;
const NAME_LIMIT = 8;
const ABOUT_NAMES = "defined definition declared declaration implemented implementation def function class method type";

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

export class Wanted {
  private readonly literal: string;
  private readonly words: string;
  /** The phrase's terms, whole or in halves, since it may run from one chunk into the next. */
  readonly lookups: string[];
  /** A quoted or long phrase, or an identifier alone, is no coincidence where it stands. */
  readonly isDistinctive: boolean;
  readonly isOneWord: boolean;
  /** The names whose definitions would answer, and whether the query asks for nothing else. */
  readonly names: string[];
  readonly isOnlyName: boolean;

  constructor(query: string) {
    const quoted = /^(?:[^"“]*\s)?["“]([^"“”]{2,})["”](?:\s[^"”]*)?$/.exec(query)?.[1];
    // Pasted text has quotation marks of its own.
    const isQuoted = quoted !== undefined && query.length - quoted.length <= 24;
    this.literal = literally(isQuoted ? quoted : query.replace(/^`|`$|\(\)$/g, "")).trim();
    this.words = asWords(this.literal).trim();
    const terms = termsOf(this.literal).slice(0, PHRASE_TERM_LIMIT);
    const typed = this.literal.split(" ");
    this.isOneWord = typed.length === 1 && /^[\0-\u024f]*$/.test(this.literal);
    this.isDistinctive =
      isQuoted || (this.isOneWord ? terms.some(isIdentifier) : Math.max(typed.length, terms.length) > 2);
    const half = terms.length >> 1;
    const parts = terms.length >= 6 ? [terms.slice(0, half), terms.slice(half)] : [terms];
    this.lookups = this.isOneWord || terms.length === 0 ? [] : parts.map((part) => part.join(" "));

    const subjects = (query.match(/[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*/g) ?? []).filter(
      (word, _, all) => all.length === 1 || !(STOP_WORDS.has(word.toLowerCase()) || isAmong(word, ABOUT_NAMES)),
    );
    this.isOnlyName = subjects.length === 1;
    this.names = subjects
      .filter((word) => this.isOnlyName || /_|[a-z][A-Z]/.test(word))
      .map((word) => word.replace(/.*[.:#]/, ""))
      .slice(0, NAME_LIMIT);
  }

  /** How the phrase stands in a chunk, given with its neighbours: to the letter, or apart from case and punctuation. */
  standing(texts: string[]): "literal" | "words" | undefined {
    if (!this.words || !standsIn(this.words, texts.map(asWords))) return undefined;
    return standsIn(this.literal, texts.map(literally)) ? "literal" : "words";
  }

  /** 1 where one of these names is asked for, and less where it is spelt otherwise. */
  definedAmong(defines: string[]): number {
    if (this.names.some((name) => defines.includes(name))) return 1;
    return this.names.some((name) => defines.map(definitionTerm).includes(definitionTerm(name))) ? 0.6 : 0;
  }
}
