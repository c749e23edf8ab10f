import type { JSX } from "preact";
import { grouped } from "../core/words.ts";

const SHOWN = 100_000;

export function Output({ text }: { text: string }): JSX.Element {
  return (
    <>
      <pre class="output">{text.slice(0, SHOWN)}</pre>
      {text.length > SHOWN && (
        <p class="quiet">
          The first {grouped(SHOWN)} of {grouped(text.length)} characters.
        </p>
      )}
    </>
  );
}
