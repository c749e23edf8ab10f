import type { JSX } from "preact";
import type { OutputOf } from "../core/api.ts";
import { useCall } from "../core/use-call.ts";
import { shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Badge, type Tone } from "../parts/badge.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Row, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PAGE_SIZE, Pager, useOffset } from "../parts/pager.tsx";
import { Score } from "./score.tsx";

type Push = OutputOf<"memory_pushes">["pushes"][number];

const LISTED_FOR_ONE = 4;
const TONES: Record<string, Tone> = {
  prompt: "busy",
  subagent: "busy",
  failure: "bad",
  warning: "bad",
  anchor: "good",
};

const keyOf = ({ at, actor, id }: Push): string => `${at} ${actor} ${id}`;

function Why({ push: { moment, reason, score, evidence, actor, at } }: { push: Push }): JSX.Element {
  return (
    <span class="meta">
      <Badge tone={TONES[moment]}>{moment}</Badge>
      <span class="reason">{reason}</span>
      <Score score={score} evidence={evidence} />
      <span class="last" title={actor}>
        <span class="spare">{shortActor(actor)}, </span>
        <Ago at={at} />
      </span>
    </span>
  );
}

export function Pushes(): JSX.Element {
  const offset = useOffset();
  return (
    <Card title="Shown to agents unasked" aside={<span class="quiet">Prompts are not kept</span>}>
      <Loaded answer={useCall("memory_pushes", { limit: offset + PAGE_SIZE })}>
        {({ pushes, total }) =>
          total === 0 ? (
            <Empty icon="memory" title="Nothing has been pushed yet" commands={["rutter install"]}>
              When a prompt, a failed command or a file calls for a memory, the agent is shown it. Each time is listed
              here, with the reason.
            </Empty>
          ) : (
            <>
              <ul class="rows">
                {pushes.slice(offset).map((push) => (
                  <Row key={keyOf(push)} id={push.id}>
                    <span class="headline">{push.gist ?? "A memory that is no longer here"}</span>
                    <Why push={push} />
                  </Row>
                ))}
              </ul>
              <Pager total={total} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

export function PushesOfOne({ id }: { id: string }): JSX.Element | null {
  const { data } = useCall("memory_pushes", { id, limit: LISTED_FOR_ONE });
  if (!data?.total) return null;
  return (
    <Section title="Latest pushes">
      {data.pushes.map((push) => (
        <Why key={keyOf(push)} push={push} />
      ))}
    </Section>
  );
}
