import type { JSX } from "preact";
import { grouped, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Card, Row } from "../parts/layout.tsx";
import { Legend, State, type StateOf, TONES } from "../parts/states.tsx";
import type { Picture } from "./standing.ts";

const LABELS: Record<Picture["queue"][number]["state"], StateOf<"item">> = {
  queued: "queued",
  active: "integrating",
  verified: "verified",
  passed: "integrated",
  failed: "sent back",
  unobserved: "unobserved",
  cancelled: "taken out",
};

export function Queue({ picture: { queue, queued } }: { picture: Picture }): JSX.Element {
  return (
    <Card title="Integration queue" aside={queued > 0 && <span class="quiet">{grouped(queued)} in line</span>}>
      <ul class="rows">
        {queue.map(({ id, task, state, commit, base_ref, worker, queued_at, detail }) => (
          <Row key={id} id={task}>
            <span class="meta">
              <strong>{task}</strong>
              <State of="item" is={LABELS[state]} />
              <code>
                {commit.slice(0, 7)} → {base_ref.replace(/^refs\/\w+\//, "")}
              </code>
              {state === "active" && worker && <span>{shortActor(worker)}</span>}
              <span class="last">{queued_at && <Ago at={queued_at} />}</span>
            </span>
            {detail && TONES.item[LABELS[state]] !== "good" && <span class="quiet small clip">{detail}</span>}
          </Row>
        ))}
      </ul>
      <Legend of="item" shown={queue.map(({ state }) => LABELS[state])} />
      {queue.length === 0 && (
        <p class="footnote">
          Nothing is queued. A completed task joins with <code>rutter task integrate enqueue ID</code>.
        </p>
      )}
    </Card>
  );
}
