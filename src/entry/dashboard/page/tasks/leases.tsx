import type { JSX } from "preact";
import { useNow } from "../core/clock.ts";
import { grouped, listed, shortActor } from "../core/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Card, Row } from "../parts/layout.tsx";
import { ShareBar } from "../parts/share-bar.tsx";
import { State } from "../parts/states.tsx";
import type { Picture } from "./standing.ts";

const SHORT_BELOW = 0.2;

const clockOf = (seconds: number): string =>
  seconds >= 3600
    ? `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`
    : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function Leases({ picture: { leases, counts } }: { picture: Picture }): JSX.Element {
  const now = useNow(1000);
  return (
    <Card
      title="Leases"
      aside={
        counts.active > leases.length && (
          <span class="quiet">
            The {leases.length} of {grouped(counts.active)} that end first
          </span>
        )
      }
    >
      <ul class="rows">
        {leases.map(({ id, owner, scopes, lease_ms, expires_at, agent_ended_at }) => {
          const [left, whole] = [Math.max(0, Math.round((Date.parse(expires_at) - now) / 1000)), lease_ms / 1000];
          return (
            <Row key={id} id={id}>
              <span class="meta">
                <strong>{id}</strong>
                <span>{shortActor(owner)}</span>
                {agent_ended_at && <Badge tone="warn">its agent has ended</Badge>}
                <span class="last">{left > 0 ? `${clockOf(left)} left` : <State of="task" is="lease ran out" />}</span>
              </span>
              <ShareBar
                label="Lease"
                total={whole}
                parts={[{ label: "seconds left", value: left, tone: left < SHORT_BELOW * whole ? "warn" : "busy" }]}
              />
              <code class="quiet small clip">{listed(scopes) || "No scope"}</code>
            </Row>
          );
        })}
      </ul>
      {leases.length === 0 && (
        <p class="footnote">
          Nobody holds a task. An agent takes one with <code>rutter task claim --next --worktree</code>.
        </p>
      )}
    </Card>
  );
}
