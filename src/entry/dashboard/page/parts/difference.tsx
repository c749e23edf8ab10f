import { diffLines, diffWordsWithSpace } from "diff";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

/** Past this, long texts that have little in common are compared by lines, and then shown whole. */
const PATIENCE = { timeout: 150 };
const CONTEXT = 160;

const shortened = (text: string): string =>
  text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} […] ${text.slice(-CONTEXT)}`.toWellFormed() : text;

/** A rewrite is shown as the old text and then the new, since their words interleaved cannot be read. */
function piecesOf(before: string, after: string): { value: string; added?: boolean; removed?: boolean }[] {
  const pieces = diffWordsWithSpace(before, after, PATIENCE) ?? diffLines(before, after, PATIENCE) ?? [];
  const common = pieces.reduce(
    (sum, { value, added, removed }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  if (pieces.length > 0 && common >= Math.min(before.length, after.length) / 3) return pieces;
  return [{ value: before, removed: true }, { value: "\n" }, { value: after, added: true }];
}

export function Difference({ before, after }: { before: string; after: string }): JSX.Element {
  const pieces = useMemo(() => piecesOf(before, after), [before, after]);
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
