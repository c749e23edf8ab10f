// Text becomes terms here and nowhere else. A term is letters and digits, so it is never FTS syntax.
// Changing what a text yields needs a new INDEX_FORMAT in text-index.ts.
import { stemmer } from "stemmer";
import { STOP_WORDS } from "./stop-words.ts";

const TERM_LIMIT = 64;
const WORDS_KEPT = 20_000;
const WHOLE_IDENTIFIER = "_";

const UNSPACED = String.raw`[\u0e01-\u0e4e\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{323af}]`;
const UNSPACED_RUNS = new RegExp(`(${UNSPACED}+)`, "u");
const ONLY_GRAMMAR = /^[\u3041-\u3096]+$|[的了是吗我你を]/;
const HAN = /[\u3400-\u9fff\u{20000}-\u{323af}]/gu;

interface Alphabet {
  words: RegExp;
  parts: RegExp;
}

const ASCII: Alphabet = {
  words: /[A-Za-z\d]+(?:[_./-]{1,2}[A-Za-z\d]+){0,24}/g,
  parts: /[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g,
};

// Unicode classes take a millisecond to compile, which a hook should pay only for text that needs them.
let unicode: Alphabet | undefined;
function unicodeAlphabet(): Alphabet {
  unicode ??= {
    words: /[\p{L}\p{N}\p{M}]+(?:[_./-]{1,2}[\p{L}\p{N}\p{M}]+){0,24}/gu,
    parts: /\p{Lu}+s?(?!\p{Ll})\p{N}*|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{Lt}\p{M}]+\p{N}*|\p{N}+/gu,
  };
  return unicode;
}

export const isIdentifier = (term: string): boolean => term.startsWith(WHOLE_IDENTIFIER);

/** In a script without spaces every second term spans two words. */
export const isUnspaced = (term: string): boolean => term.charCodeAt(0) > 0x7f && UNSPACED_RUNS.test(term);

/** Words recur, above all in code, and working one out costs ten times what looking it up does. */
function remembered<T>(work: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    if (known.size > WORDS_KEPT) known.clear();
    return known.getOrInsertComputed(word, work);
  };
}

const stemOf = remembered((word) => stemmer(word.slice(0, TERM_LIMIT)));

/** The plain word that stands beside an identifier's own term when it has no separators. */
export const runTogether = (identifier: string): string => stemOf(identifier.slice(WHOLE_IDENTIFIER.length));

/** A path, its file name and a name inside that each count whole, however they are cased or joined. */
function addWholes(word: string, parts: RegExp, terms: string[]): void {
  const segments = word.split("/");
  for (const whole of new Set([word, ...segments, ...segments.flatMap((segment) => segment.split("."))])) {
    const pieces = whole.match(parts) ?? [];
    if (pieces.length < 2) continue;
    const joined = pieces.join("").toLowerCase();
    terms.push(WHOLE_IDENTIFIER + joined.slice(-TERM_LIMIT));
    // People type "pgbouncer" for "PgBouncer".
    if (joined.length === whole.length) terms.push(stemOf(joined));
  }
}

function termsOfWord(word: string, alphabet: Alphabet): string[] {
  const terms: string[] = [];
  const parts = word.match(alphabet.parts) ?? [];
  if (parts.length > 1) addWholes(word, alphabet.parts, terms);
  for (const part of parts) {
    const lower = part.toLowerCase();
    if (!STOP_WORDS.has(lower)) terms.push(stemOf(lower));
  }
  return terms;
}

const termsOfAscii = remembered((word) => termsOfWord(word, ASCII));

function addWords(text: string, alphabet: Alphabet, terms: string[]): void {
  for (const word of text.match(alphabet.words) ?? []) {
    for (const term of alphabet === ASCII ? termsOfAscii(word) : termsOfWord(word, alphabet)) terms.push(term);
  }
}

function addCharacterPairs(run: string, terms: string[]): void {
  const characters = [...run];
  const pairs = characters.length === 1 ? characters : characters.slice(1).map((next, at) => characters[at] + next);
  for (const pair of pairs) if (!ONLY_GRAMMAR.test(pair)) terms.push(pair);
}

/** Word stems, identifiers whole and in parts, and character pairs for scripts without spaces, in order. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  const plain = text.replace(/['’](?=(?:s|t|m|ve)\b)/g, "");
  if (!/[\u0080-\uffff]/.test(plain)) {
    addWords(plain, ASCII, terms);
    return terms;
  }
  const unaccented = plain
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  for (const [at, run] of unaccented.split(UNSPACED_RUNS).entries()) {
    if (at % 2) addCharacterPairs(run, terms);
    else addWords(run, unicodeAlphabet(), terms);
  }
  return terms;
}

/** What is stored for a text: also each Han character, since one alone can be a whole query. */
export function indexTermsOf(text: string): string {
  return [...termsOf(text), ...new Set(text.match(HAN))].join(" ");
}
