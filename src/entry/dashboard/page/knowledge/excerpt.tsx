import type { JSX } from "preact";
import { termsOf } from "../../../../core/retrieval/terms.ts";

interface Props {
  text: string;
  query: string;
  /** Undefined where the lines are not the file's own. */
  firstLine: number | undefined;
}

/** Words are matched as the index matches them: by their stems, and by the parts of an identifier. */
export function Excerpt({ text, query, firstLine }: Props): JSX.Element {
  const wanted = new Set(termsOf(query));
  const isWanted = (word: string): boolean => termsOf(word).some((term) => wanted.has(term));
  return (
    <div class="excerpt">
      {text.split(/\r?\n/).map((line, row) => {
        const pieces = line
          .split(/([\p{L}\p{M}\p{N}_]+)/u)
          .map((piece, at) => (at % 2 && isWanted(piece) ? <mark key={at}>{piece}</mark> : piece));
        return (
          <div key={row} class={pieces.some((piece) => typeof piece !== "string") ? "line hit" : "line"}>
            <span class="number">{firstLine && firstLine + row}</span>
            <code>{pieces}</code>
          </div>
        );
      })}
    </div>
  );
}
