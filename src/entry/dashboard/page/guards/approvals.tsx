import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { Command } from "../parts/command.tsx";
import { Card, useTarget } from "../parts/layout.tsx";
import { Output } from "../parts/output.tsx";

function Approval({ id, call }: { id: string; call: string }): JSX.Element {
  return (
    <li class="row approval" data-row tabIndex={-1} {...useTarget(id)}>
      <Output text={call} />
      <Command text={`rutter guard approve ${id}`} />
    </li>
  );
}

/** The log beneath it reports a failure. */
export function Approvals(): JSX.Element | null {
  const waiting = useCall("guard_log", { limit: 1 }).data?.waiting;
  if (!waiting?.length) return null;
  return (
    <Card title="Waiting for your approval">
      <ul class="rows">
        {waiting.map((approval) => (
          <Approval key={approval.id} {...approval} />
        ))}
      </ul>
    </Card>
  );
}
