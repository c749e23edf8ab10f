import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { counted } from "../core/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Row } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { useQuery } from "../parts/search-box.tsx";
import { Score } from "./score.tsx";

function Verdicts({ text }: { text: string }): JSX.Element {
  return (
    <Loaded answer={useCall("memory_why", { text })}>
      {({ results, others, ranked_by }) => (
        <>
          <ul class="rows">
            {results.map(({ id, gist, pushed, score, reason, evidence }) => (
              <Row key={id} id={id}>
                <span class={pushed ? "headline" : "headline quiet"}>{gist}</span>
                <span class="meta">
                  <Badge tone={pushed ? "good" : "plain"}>{pushed ? "pushed" : "not pushed"}</Badge>
                  <span class="reason">{reason}</span>
                  <Score score={score} evidence={evidence} />
                </span>
              </Row>
            ))}
          </ul>
          <p class="footnote">
            {results.length + others === 0 ? "There is no live memory to push." : `Compared by ${ranked_by}.`}{" "}
            {others > 0 && `${counted(others, "other memory is", "other memories are")} further off still.`}
          </p>
        </>
      )}
    </Loaded>
  );
}

export function Rehearsal(): JSX.Element {
  const text = useQuery();
  return (
    <Card title="What a prompt would bring">
      {text ? (
        <Verdicts text={text} />
      ) : (
        <Empty icon="search" title="Type a prompt above">
          See which memories an agent would be shown with it, and why not the others. Nothing is marked or counted.
        </Empty>
      )}
    </Card>
  );
}
