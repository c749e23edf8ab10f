import type { JSX } from "preact";
import type { Marked, Summary } from "../../../../features/memory/index.ts";
import { Badge } from "../parts/badge.tsx";

export function Traits({
  memory: { state, stale, pinned, left_out, kind, shared },
}: {
  memory: Marked<Summary>;
}): JSX.Element {
  return (
    <>
      {state !== "live" && <Badge tone="bad">{state}</Badge>}
      {stale.length > 0 && <Badge tone="warn">stale</Badge>}
      {pinned && (left_out ? <Badge tone="warn">pinned, but no room</Badge> : <Badge tone="busy">pinned</Badge>)}
      {shared && <Badge tone="good">shared</Badge>}
      {kind === "decision" && <Badge>decision</Badge>}
    </>
  );
}
