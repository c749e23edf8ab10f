import type { JSX } from "preact";
import { grouped } from "../core/words.ts";

const SHOWN = 100_000;

const markedLine = (line: string, at: number): JSX.Element | string =>
  line.startsWith("+") ? (
    <ins key={at} class="good">
      {line}
    </ins>
  ) : line.startsWith("-") ? (
    <del key={at} class="bad">
      {line}
    </del>
  ) : (
    line
  );

export function Output({ text, isDiff }: { text: string; isDiff?: boolean }): JSX.Element {
  const shown = text.slice(0, SHOWN);
  return (
    <>
      <pre class="output">{isDiff ? shown.split(/(?<=\n)/).map(markedLine) : shown}</pre>
      {text.length > SHOWN && (
        <p class="quiet">
          The first {grouped(SHOWN)} of {grouped(text.length)} characters.
        </p>
      )}
    </>
  );
}
