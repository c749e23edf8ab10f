import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { holds, listed, spellingsOf } from "../core/words.ts";
import { PURPOSES } from "../overview/purposes.ts";
import { Ago } from "../parts/ago.tsx";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Page, Row, Split } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { SearchBox, useQuery } from "../parts/search-box.tsx";
import { Legend, State } from "../parts/states.tsx";
import { CheckpointDetail } from "./detail.tsx";
import { type Entry, statesOf } from "./states.ts";

const SHOWN = { lost: "Lost or undone", all: "With edits and restores" };

const pathsOf = ({ files }: Entry): string[] => files.map(({ path }) => path);

const textsOf = (entry: Entry): string[] => [
  entry.id,
  entry.why,
  entry.command ?? "",
  ...spellingsOf(entry.actor),
  ...pathsOf(entry),
];

function Rows({ entries }: { entries: Entry[] }): JSX.Element {
  const page = pageOf(entries, useOffset());
  return (
    <>
      <ul class="rows">
        {page.map((entry) => (
          <Row key={entry.id} id={entry.id}>
            <code class="headline">{listed(pathsOf(entry)) || entry.label}</code>
            <span class="meta">
              {statesOf(entry).map((state) => (
                <State key={state} of="checkpoint" is={state} />
              ))}
              <span class="reason clip">{entry.why}</span>
              <Ago at={entry.at} />
            </span>
          </Row>
        ))}
      </ul>
      <Pager total={entries.length} />
      <Legend of="checkpoint" shown={page.flatMap(statesOf)} />
    </>
  );
}

function Checkpoints(): JSX.Element {
  const [query, all] = [useQuery(), useChoice("show", SHOWN) === "all"];
  const none = query ? (
    <Empty icon="search" title="No checkpoint matches">
      Search for a file, a command, a rule or an agent.
    </Empty>
  ) : (
    <Empty icon="done" title="Nothing has been lost or undone">
      With guards installed, Rutter keeps a copy of uncommitted work that a call removes or replaces, and of each write
      that a rule puts back.
    </Empty>
  );
  return (
    <Card title="Checkpoints" aside={<Choices label="Which checkpoints" look="chips" param="show" options={SHOWN} />}>
      <Loaded answer={useCall("undo_list", { all })}>
        {({ entries }) => {
          const shown = entries.filter((entry) => (all || entry.kind !== "restore") && holds(textsOf(entry), query));
          return shown.length > 0 ? <Rows entries={shown} /> : none;
        }}
      </Loaded>
    </Card>
  );
}

export function CheckpointsView(): JSX.Element {
  return (
    <Page
      title="Checkpoints"
      lead={PURPOSES.checkpoints}
      aside={<SearchBox label="Search by file, command or agent" />}
    >
      <Split panel={(id) => <CheckpointDetail id={id} />}>
        <Checkpoints />
      </Split>
    </Page>
  );
}
