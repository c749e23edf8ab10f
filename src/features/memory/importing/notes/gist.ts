import { startOf } from "../../../../core/base/words.ts";
import { redact } from "../../../../core/secrets/redaction.ts";

const SENTENCE_WORDS = 30;
const SENTENCE_CHARACTERS = 220;
const TELLING_WORDS = 5;

/** Stars and underscores that belong to a glob or to a name such as `__init__`, which Markdown takes for emphasis. */
const NO_EMPHASIS = /\*\*(?=\/\*)|(?<=\/)\*\*?(?=[/.])|(?<=^|\s)\*(?=\.\w)|\b__[a-z\d]{1,30}__\b/g;
const [STAR, UNDERSCORE, BREAK] = ["\ue000", "\ue001", "\ue002"];
const HTML =
  /<!--.*?(?:-->|$)|<\/?(?:a|b|i|p|br|hr|em|img|div|span|code|kbd|strong|sub|sup|details|summary|center|h\d)\b[^<>]*>|\{#[\w-]+\}/gs;
const LONE_TAG = /^[ \t]*<\/?[\w-]+(?: [^<>\n]*)?>[ \t]*$/gm;

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
const wordCount = (text: string): number => text.split(" ").length;

/** The words of each paragraph, item and row, without markup. Headings and code count only where there is nothing else. */
export function paragraphsOf(markdown: string): string[] {
  const source = markdown
    .replace(LONE_TAG, "")
    .replace(/(`[^`\n]*`)|[^`]+/g, (run, code) => code ?? run.replace(HTML, " "))
    .replace(NO_EMPHASIS, (marks) => marks.replaceAll("*", STAR).replaceAll("_", UNDERSCORE));
  const aside: string[] = [];
  const block = (text: string): string => BREAK + text + BREAK;
  const setAside = (text: string): string => {
    aside.push(...text.split("\n"));
    return BREAK;
  };
  const prose = Bun.markdown.render(
    source,
    {
      paragraph: block,
      listItem: block,
      tr: (cells) => block(cells.replace(/, $/, "")),
      td: (cell) => cell && `${cell}, `,
      thead: setAside,
      th: (cell) => `${cell} `,
      heading: setAside,
      code: setAside,
      image: () => "",
      strikethrough: () => "",
    },
    { noHtmlBlocks: true, noHtmlSpans: true, wikiLinks: true },
  );
  const tidied = (texts: string[]): string[] =>
    texts
      .flatMap((text) => text.split(BREAK))
      .map((text) =>
        text
          // What is left of marks that were never closed, and the label of an alert.
          .replace(/\*\*|`|^\s*(?:#{1,6}\s|\[![A-Z]+\])/g, "")
          .replaceAll(STAR, "*")
          .replaceAll(UNDERSCORE, "_")
          .replace(/[\s\p{Cc}]+/gu, " ")
          .trim(),
      )
      .filter(hasWords);
  const found = tidied([prose]);
  return found.length > 0 ? found : tidied(aside);
}

/** A title or a description. As a heading, it cannot be taken for a list. */
export const plainLine = (markdown: string): string => paragraphsOf(`# ${markdown.replace(/\s+/g, " ")}`).join(" ");

/** One that only leads in, such as "We will:", takes what follows it. Half a credential could not be found later. */
export function firstSentence(markdown: string): string {
  const [first = "", ...rest] = paragraphsOf(redact(markdown));
  const leadsIn = /(?:[:：,]|\bbecause)$/.test(first);
  const opening = leadsIn
    ? `${first} ${rest
        .slice(0, 3)
        .join("; ")
        .replace(/([.:,;]); /g, "$1 ")}`.trim()
    : first;
  const [sentence = ""] = opening.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.|^\d+\.)\s|(?<=[。！？])/, 1);
  const cut = startOf(sentence.split(" ").slice(0, SENTENCE_WORDS).join(" "), SENTENCE_CHARACTERS);
  return cut === sentence ? sentence : `${cut}…`;
}

export const joined = (title: string, sentence: string): string =>
  title && sentence && title !== sentence ? `${title.replace(/[:：.]$/, "")}: ${sentence}` : title || sentence;

/** A heading such as "Testing" is no gist by itself, so the first sentence joins it. */
export const gistOf = (title: string, content: string): string =>
  wordCount(title) >= TELLING_WORDS ? title : joined(title, firstSentence(content));
