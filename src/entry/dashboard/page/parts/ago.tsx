import type { JSX } from "preact";
import { useNow } from "../core/clock.ts";
import { ageOf } from "../core/words.ts";

export function Ago({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ageOf(at, useNow(30_000))}
    </time>
  );
}
