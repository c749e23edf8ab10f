import type { JSX } from "preact";
import { grouped, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Badge, type Tone } from "../parts/badge.tsx";
import { Card, Row } from "../parts/layout.tsx";
import type { Picture } from "./standing.ts";

const STATES: Record<Picture["queue"][number]["state"], [Tone, string]> = {
  queued: ["warn", "queued"],
  active: ["busy", "being checked"],
  verified: ["good", "ready to merge"],
  passed: ["good", "merged"],
  failed: ["bad", "failed"],
  unobserved: ["plain", "unobserved"],
  cancelled: ["plain", "cancelled"],
};

export function Queue({ picture: { queue, queued } }: { picture: Picture }): JSX.Element {
  return (
    <Card title="Integration queue" aside={queued > 0 && <span class="quiet">{grouped(queued)} in line</span>}>
      <ul class="rows">
        {queue.map(({ id, task, state, awaits_merge, commit, base_ref, worker, queued_at, detail }) => {
          const [tone, word] = STATES[state === "verified" && !awaits_merge ? "passed" : state];
          return (
            <Row key={id} id={task}>
              <span class="meta">
                <strong>{task}</strong>
                <Badge tone={tone}>{word}</Badge>
                <code>
                  {commit.slice(0, 7)} → {base_ref.replace(/^refs\/\w+\//, "")}
                </code>
                {state === "active" && worker && <span>{shortActor(worker)}</span>}
                <span class="last">{queued_at && <Ago at={queued_at} />}</span>
              </span>
              {detail && tone !== "good" && <span class="quiet small clip">{detail}</span>}
            </Row>
          );
        })}
      </ul>
      {queue.length === 0 && (
        <p class="footnote">
          Nothing is queued. A completed task joins with <code>rutter task integrate enqueue ID</code>.
        </p>
      )}
    </Card>
  );
}
