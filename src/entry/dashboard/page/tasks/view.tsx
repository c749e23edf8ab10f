import type { JSX } from "preact";
import { PACE, useCall } from "../core/use-call.ts";
import { grouped } from "../core/words.ts";
import { PURPOSES } from "../overview/purposes.ts";
import { Empty } from "../parts/empty.tsx";
import { Card, Page, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { SearchBox, useQuery } from "../parts/search-box.tsx";
import { Legend, TONES } from "../parts/states.tsx";
import { TaskDetail } from "./detail.tsx";
import { Graph } from "./graph.tsx";
import { Leases } from "./leases.tsx";
import { Queue } from "./queue.tsx";
import { type Picture, statesOf } from "./standing.ts";

const NODES = 40;

const hasTasks = (picture: Picture | undefined): boolean => Object.values(picture?.counts ?? {}).some(Boolean);

function Counts({ counts }: Pick<Picture, "counts">): JSX.Element {
  return (
    <span class="meta">
      {Object.entries(counts).map(
        ([state, count]) =>
          count > 0 && (
            <span key={state}>
              <span class={`dot ${TONES.task[state as keyof typeof counts]}`} /> {grouped(count)} {state}
            </span>
          ),
      )}
    </span>
  );
}

export function TasksView(): JSX.Element {
  const match = useQuery();
  const answer = useCall("task_graph", { match, limit: NODES }, PACE.live);
  return (
    <Page
      title="Tasks"
      lead={PURPOSES.tasks}
      aside={(match || hasTasks(answer.data)) && <SearchBox label="Search by id, title or owner" />}
    >
      <Split panel={(id) => <TaskDetail id={id} />}>
        <Loaded answer={answer}>
          {(picture) =>
            hasTasks(picture) ? (
              <>
                <Card title="Dependencies" aside={<Counts counts={picture.counts} />}>
                  {picture.tasks.length > 0 ? (
                    <Graph tasks={picture.tasks} linksAll={match !== undefined} />
                  ) : (
                    <Empty icon="search" title="No task to show">
                      A search finds cancelled tasks too.
                    </Empty>
                  )}
                  <Legend of="task" shown={picture.tasks.flatMap(statesOf)} />
                  {picture.matching > NODES && (
                    <p class="footnote">
                      {NODES} of {grouped(picture.matching)} tasks: the work under way, then by priority. Search for any
                      other.
                    </p>
                  )}
                </Card>
                <div class="columns">
                  <Leases picture={picture} />
                  <Queue picture={picture} />
                </div>
              </>
            ) : (
              <div class="card">
                <Empty
                  icon="tasks"
                  title="No tasks yet"
                  commands={[
                    "rutter install --components tasks",
                    'rutter task create api "Add the users route" --scope src/api',
                  ]}
                >
                  A task gives one agent a set of files, so that several can work at once. It is merged only when the
                  checks pass on its own commit.
                </Empty>
              </div>
            )
          }
        </Loaded>
      </Split>
    </Page>
  );
}
