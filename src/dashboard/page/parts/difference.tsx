import { diffLines, diffWordsWithSpace } from "diff";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

/** Past this, long texts that have little in common are compared by lines, and then shown whole. */
const PATIENCE = { timeout: 150 };
const CONTEXT = 160;

const shortened = (text: string): string =>
  text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} […] ${text.slice(-CONTEXT)}`.toWellFormed() : text;

export function Difference({ before, after }: { before: string; after: string }): JSX.Element {
  const pieces = useMemo(
    () =>
      diffWordsWithSpace(before, after, PATIENCE) ??
      diffLines(before, after, PATIENCE) ?? [
        { value: before, added: false, removed: true },
        { value: after, added: true, removed: false },
      ],
    [before, after],
  );
  return (
    <p class="text difference">
      {pieces.map(({ value, added, removed }, at) =>
        added ? (
          <ins key={at} class="good">
            {value}
          </ins>
        ) : removed ? (
          <del key={at} class="bad">
            {value}
          </del>
        ) : (
          shortened(value)
        ),
      )}
    </p>
  );
}
