import type { JSX } from "preact";
import type { Marked, Summary } from "../../../../features/memory/index.ts";
import { Badge } from "../parts/badge.tsx";
import { State, type StateOf } from "../parts/states.tsx";

export function traitsOf(memory: Marked<Summary> & { observed?: boolean }): StateOf<"memory">[] {
  const { state, stale, pinned, shared, personal, kind, observed } = memory;
  const traits = [
    state !== "live" && state,
    stale.length > 0 && "stale",
    pinned && "pinned",
    !!shared && "shared",
    personal && "personal",
    kind === "decision" && kind,
    observed && "observed",
  ] as const;
  return traits.filter((trait) => typeof trait === "string");
}

export function Traits({ memory }: { memory: Marked<Summary> }): JSX.Element {
  return (
    <>
      {traitsOf(memory).map((trait) => (
        <State key={trait} of="memory" is={trait} />
      ))}
      {memory.left_out && <Badge tone="warn">no room for its pin</Badge>}
    </>
  );
}
