// A passage in another language is stored with that language's stems after its usual terms, such as `de_rechnung`.
// A query is too short to show its language, so it is stemmed as each one that the index holds.
import { isWrittenAs, languagesOf, possibleLanguagesOf } from "./languages.ts";
import type { Language } from "./snowball.ts";
import { termsOf } from "./terms.ts";

/** A passage's title and then its body, as one run. */
export interface Reading {
  terms: string[];
  titleLength: number;
}

const WORD_LIMIT = 64;

/** Alone, it is the term that says which languages an index holds, and parts the title's stems from the body's. */
const tagOf = (language: Language): string => `${language}_`;
const FIRST_TAGGED = / [a-z]{2}_/;

const wordsOf = (text: string): string[] => text.normalize("NFKC").match(/[\p{L}\p{M}]{3,}/gu) ?? [];

function stemsOfWord(word: string, languages: Language[]): string[] {
  const { STEMMERS }: typeof import("./snowball.ts") = require("./snowball.ts");
  const lower = word.slice(0, WORD_LIMIT).toWellFormed().toLowerCase().replaceAll("ё", "е");
  return languages.flatMap((language) => {
    const stem = isWrittenAs(language, lower) ? STEMMERS[language](lower) : "";
    // People leave accents out, as they may in the usual terms.
    const plain = stem.normalize("NFD").replace(/[\u0300-\u036f\ufffd]/g, "");
    return plain ? tagOf(language) + plain : [];
  });
}

/** What is stored for a passage's body. For English, its terms alone. */
export function withStems(bodyTerms: string, title: string, body: string): string {
  const languages = languagesOf(`${title}\n${body}`);
  if (languages.length === 0) return bodyTerms;
  const stemsOf = (text: string): string[] => wordsOf(text).flatMap((word) => stemsOfWord(word, languages));
  return [bodyTerms, ...stemsOf(title), ...languages.map(tagOf), ...stemsOf(body)].join(" ");
}

/** Undoes `withStems`. */
export function splitStems(stored: string): [bodyTerms: string, stems?: Reading] {
  const start = stored.search(FIRST_TAGGED);
  if (start < 0) return [stored];
  const terms = stored.slice(start + 1).split(" ");
  return [stored.slice(0, start), { terms, titleLength: terms.findIndex((term) => term.endsWith("_")) }];
}

/** From each stem of a query's words to the usual term of that word. `held` picks the terms that the index has. */
export function queryStems(text: string, held: (terms: string[]) => Map<string, number>): Map<string, string> {
  const possible = possibleLanguagesOf(text);
  const tags = possible.length > 0 ? held(possible.map(tagOf)) : undefined;
  const languages = possible.filter((language) => tags?.has(tagOf(language)));
  const stems = new Map<string, string>();
  for (const word of languages.length > 0 ? new Set(wordsOf(text)) : []) {
    const [term, another] = termsOf(word);
    if (term && !another) for (const stem of stemsOfWord(word, languages)) stems.set(stem, term);
  }
  return stems;
}
