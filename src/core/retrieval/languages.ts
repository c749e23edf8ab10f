// Which languages, apart from English, a text is in. Changing what a text yields needs a new INDEX_FORMAT.
import { once } from "../base/once.ts";
import type { Language } from "./snowball.ts";
import { STOP_WORDS } from "./stop-words.ts";

const SAMPLE = 400;
const PLAINLY_ENGLISH = 3;
/** Between spaces, so that the `de` of a path or an address is none. */
const SHORT_WORD = /(?:^|(?<=\s))[a-z\u00df-\u024f]{1,8}(?=[.,:;!?]?(?:\s|$))/g;

const LATIN = /[a-z\u00c0-\u024f]{3}/i;
const CYRILLIC = /[\u0400-\u04ff]{3}/;
const UKRAINIAN_LETTER = /[єіїґ]/i;

const OWN_SCRIPTS: Partial<Record<Language, RegExp>> = {
  ru: CYRILLIC,
  uk: CYRILLIC,
  el: /[\u0370-\u03ff]{3}/,
  hy: /[\u0531-\u0587]{3}/,
  ar: /[\u0621-\u0652]{3}/,
  hi: /[\u0900-\u097f]{3}/,
  ta: /[\u0b80-\u0bff]{3}/,
};

/** The commonest words of those in Latin script, less any that English prose or code is full of. */
const COMMON_WORDS: Partial<Record<Language, string>> = {
  de: "der die das den dem des und nicht ist sind wird werden mit für von zu zum zur auf aus bei beim nach vor ein eine einen einer ohne nur wenn muss müssen oder auch sonst immer nie kein keine wir im",
  fr: "le la les un une des du de et est sont pas ne dans pour avec sur que qui au aux il nous doit sans avant après être ce cette en ou faut toujours jamais",
  es: "el la los las un una del de y es está están que en para con por se sin antes después al como pero debe siempre nunca hay cuando si su sus",
  pt: "o os um uma da das dos de e é são não que em na nas nos para com por se sem antes depois ao deve sempre nunca quando está ou pelo pela",
  it: "il lo la le gli un una di del della dei delle e è sono non che con per nel nella senza prima dopo deve sempre mai quando si da alla ogni vengono",
  nl: "de het een van en niet zijn wordt worden met voor op te dat die bij naar zonder moet moeten altijd nooit als ook geen uit wij eerst",
  sv: "och att det är inte en ett som på för med av till från utan måste alltid aldrig när ska innan efter varje",
  da: "og det er ikke en et som på med af til fra uden skal altid aldrig når før efter hver bliver",
  no: "og det er ikke en et som på med av til fra uten skal må alltid aldri når før etter hver blir å",
  fi: "ja ei ovat että kun jos tai mutta ennen jälkeen ilman aina koskaan täytyy pitää vain myös kanssa ole tämä joka",
  hu: "az és nem egy hogy van kell csak vagy előtt után nélkül mindig soha ha meg minden",
  ro: "și în de la cu pe nu este sunt pentru din că un fără înainte după trebuie se să sau",
  tr: "ve bir bu için ile değil önce sonra olarak gibi daha veya ama asla yok gerekir olmadan zaman",
  id: "yang dan di ke dari untuk dengan tidak ini itu harus sebelum setelah tanpa selalu jangan pada akan jika",
};

const languagesByWord = once(() => {
  const byWord = new Map<string, Language[]>();
  for (const [language, words] of Object.entries(COMMON_WORDS))
    for (const word of words.split(" ")) byWord.set(word, [...(byWord.get(word) ?? []), language as Language]);
  return byWord;
});

export const isWrittenAs = (language: Language, text: string): boolean => (OWN_SCRIPTS[language] ?? LATIN).test(text);

/** The language with the most of its common words in the text, if that beats English. */
function byCommonWords(text: string): Language | "en" | undefined {
  const sample = text.slice(0, SAMPLE).toLowerCase();
  const seen = new Set<string>();
  const votes = new Map<Language, number>();
  let english = 0;
  for (const [word] of sample.matchAll(SHORT_WORD)) {
    const languages = languagesByWord().get(word);
    const isEnglish = STOP_WORDS.has(word);
    if (!(languages || isEnglish) || seen.has(word)) continue;
    seen.add(word);
    if (isEnglish && ++english >= PLAINLY_ENGLISH && votes.size === 0) break;
    for (const language of languages ?? []) votes.set(language, (votes.get(language) ?? 0) + 1);
  }
  const [language, count = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
  // One such word may be a name in code, unless accents bear it out.
  if (count > english && (count > 1 || /[\u00df-\u00f6\u00f8-\u024f]/.test(sample))) return language;
  return english > count ? "en" : undefined;
}

const writtenIn = (table: Partial<Record<Language, unknown>>, text: string): Language[] =>
  (Object.keys(table) as Language[]).filter((language) => isWrittenAs(language, text));

const byScript = (text: string): Language[] => (/[\u0370-\u0bff]/.test(text) ? writtenIn(OWN_SCRIPTS, text) : []);

/** For a stored text, which is long enough to tell: one language for each script in it. */
export function languagesOf(text: string): Language[] {
  const latin = byCommonWords(text);
  const others = byScript(text).filter((language) => language !== (UKRAINIAN_LETTER.test(text) ? "ru" : "uk"));
  return latin && latin !== "en" ? [latin, ...others] : others;
}

/** For a query, which may be two words: all that it could be in. */
export const possibleLanguagesOf = (text: string): Language[] => [
  ...(byCommonWords(text) === "en" ? [] : writtenIn(COMMON_WORDS, text)),
  ...byScript(text),
];
