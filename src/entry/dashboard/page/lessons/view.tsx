import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { grouped, holds } from "../core/words.ts";
import { MemoryDetail } from "../memory/detail.tsx";
import { PURPOSES } from "../overview/purposes.ts";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Page, Row, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { SearchBox, useQuery } from "../parts/search-box.tsx";
import { Legend } from "../parts/states.tsx";

const LISTED = 1000;
const SHOWN = { live: "Live", retired: "Retired" };

const NONE = {
  live: (
    <Empty icon="lessons" title="No lesson has been observed yet" commands={["rutter memory learn"]}>
      When a command fails and another way works, Rutter records both and warns the next agent. It can also learn from
      past sessions.
    </Empty>
  ),
  retired: (
    <Empty icon="lessons" title="No lesson has retired by itself">
      A lesson retires once its command works without the remedy.
    </Empty>
  ),
  matching: (
    <Empty icon="search" title="No lesson matches">
      Search for a command, or for words from its error.
    </Empty>
  ),
};

function Lessons(): JSX.Element {
  const [query, state, offset] = [useQuery(), useChoice("show", SHOWN), useOffset()];
  return (
    <Card title="Observed lessons" aside={<Choices label="Which lessons" look="chips" param="show" options={SHOWN} />}>
      <Loaded answer={useCall("memory_list", { observed: true, state, limit: LISTED })}>
        {({ results, total }) => {
          const lessons = results.filter(({ id, gist, observation = "" }) => holds([id, gist, observation], query));
          if (lessons.length === 0) return NONE[total > 0 ? "matching" : state];
          return (
            <>
              <ul class="rows">
                {pageOf(lessons, offset).map(({ id, gist, observation }) => (
                  <Row key={id} id={id}>
                    <span class="headline">{gist}</span>
                    <span class="text quiet small">{observation}</span>
                  </Row>
                ))}
              </ul>
              <Pager total={lessons.length} />
              <Legend of="memory" shown={[state === "live" ? "observed" : "retired"]} />
              {total > LISTED && (
                <p class="footnote">These are from the latest {grouped(LISTED)}. The memory view searches all.</p>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

export function LessonsView(): JSX.Element {
  return (
    <Page title="Lessons" lead={PURPOSES.lessons} aside={<SearchBox label="Search by command or error" />}>
      <Split panel={(id) => <MemoryDetail id={id} />}>
        <Lessons />
      </Split>
    </Page>
  );
}
