// A file of many definitions has one vector, for this summary. That ranks as well as a vector for each definition,
// and takes a fifteenth of the time.
import type { Chunk } from "./formats/chunk.ts";

const COMMENTS = 5;
const COMMENT_CHARACTERS = 400;
const NAMES = 25;
const COMMENT =
  /^[ \t]*(?:\/\/[/!]?|\/?\*+|#+ |--+ ?\|?|(?:@\w*doc )?"""\s?)[ \t]*(?:<summary>\W{0,20})?(\p{L}.{15,})/mu;

const inWords = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])|[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .toLowerCase();

/** Without the `Owner.name` that stands beside each member's own. */
export const definedNames = (chunks: Chunk[]): string[] =>
  chunks.flatMap(({ defines }) => defines.filter((name) => !name.includes(".")));

/** Its folder and name, the first line of its first comments, and what it defines. */
export function summaryOf(path: string, chunks: Chunk[]): string {
  const comments = chunks
    .values()
    .flatMap(({ text }) => (/copyright|licen[sc]e/i.test(text) ? [] : (COMMENT.exec(text)?.slice(1) ?? [])))
    .take(COMMENTS)
    .toArray();
  const names = [...new Set(definedNames(chunks))].slice(0, NAMES).map(inWords);
  const place = inWords(
    path
      .replace(/\.\w+$/, "")
      .split("/")
      .slice(-2)
      .join(" "),
  );
  return `${place}: ${comments.join(" ").slice(0, COMMENT_CHARACTERS).toWellFormed()} ${names.join(", ")}`;
}
