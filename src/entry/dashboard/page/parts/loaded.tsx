import type { ComponentChildren, JSX } from "preact";
import type { Answer } from "../core/use-call.ts";
import { Notice } from "./notice.tsx";
import { Prose } from "./prose.tsx";

interface Props<Data> {
  answer: Answer<Data>;
  children(data: Data): ComponentChildren;
}

/** What came last stays in view while more is on its way, or fails. */
export function Loaded<Data>({ answer: { data, error, isPending }, children }: Props<Data>): JSX.Element {
  return (
    <div class="loaded" aria-busy={isPending}>
      {error && (
        <Notice tone="bad">
          <Prose text={error} />
        </Notice>
      )}
      {data !== undefined ? children(data) : !error && <p class="waiting">Loading…</p>}
    </div>
  );
}
