import type { JSX } from "preact";
import type { Marked, Summary } from "../../../../features/memory/index.ts";
import type { InputOf } from "../core/api.ts";
import { linkWith, useRoute } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { Badge } from "../parts/badge.tsx";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Row } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { PAGE_SIZE, Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { useQuery } from "../parts/search-box.tsx";
import { Legend } from "../parts/states.tsx";
import { useDrafts } from "./drafts.ts";
import { Traits, traitsOf } from "./traits.tsx";

const SHOWN = {
  live: "Live",
  stale: "Stale",
  pinned: "Pinned",
  decisions: "Decisions",
  retired: "Retired",
  all: "All",
};
type Listed = Exclude<keyof typeof SHOWN, "stale">;

const FOUND_AT_MOST = 20;

const FIRST_MEMORY = (
  <Empty
    icon="memory"
    title="No memories yet"
    commands={["rutter install", 'rutter memory remember --gist "…" --content "…"']}
  >
    Agents record what they learn the hard way, and are shown it again when a prompt, an error or a file calls for it.
  </Empty>
);

const LISTINGS: Record<Listed, { filter: InputOf<"memory_list">; empty: JSX.Element }> = {
  live: { filter: {}, empty: FIRST_MEMORY },
  all: { filter: { state: "all" }, empty: FIRST_MEMORY },
  pinned: {
    filter: { pinned: true },
    empty: (
      <Empty icon="memory" title="Nothing is pinned">
        A pinned memory opens every session, as far as there is room. Open a memory to pin it.
      </Empty>
    ),
  },
  decisions: {
    filter: { kind: "decision" },
    empty: (
      <Empty
        icon="memory"
        title="No decisions yet"
        commands={['rutter memory remember --kind decision --gist "…" --content "…"']}
      >
        A decision is kept with its rationale, and sessions open with the newest.
      </Empty>
    ),
  },
  retired: {
    filter: { state: "retired" },
    empty: (
      <Empty icon="memory" title="Nothing is retired">
        A retired memory is no longer pushed, and can be brought back.
      </Empty>
    ),
  },
};

/** With a `total`, they are one page of more. */
function Rows({ memories, total }: { memories: Marked<Summary>[]; total?: number }): JSX.Element {
  const drafts = useDrafts();
  return (
    <>
      <ul class="rows">
        {memories.map((memory) => (
          <Row key={memory.id} id={memory.id}>
            <span class="headline">{memory.gist}</span>
            <span class="meta">
              <code>{memory.id}</code>
              <Ago at={memory.updated_at} />
              <Traits memory={memory} />
              {!!drafts[memory.id]?.length && <Badge tone="warn">unsaved edit</Badge>}
            </span>
          </Row>
        ))}
      </ul>
      {total !== undefined && <Pager total={total} />}
      <Legend of="memory" shown={memories.flatMap(traitsOf)} />
    </>
  );
}

function Listing({ name }: { name: Listed }): JSX.Element {
  const { filter, empty } = LISTINGS[name];
  return (
    <Loaded answer={useCall("memory_list", { ...filter, limit: PAGE_SIZE, offset: useOffset() })}>
      {({ results, total }) => (total === 0 ? empty : <Rows memories={results} total={total} />)}
    </Loaded>
  );
}

function Stale(): JSX.Element {
  const offset = useOffset();
  return (
    <Loaded answer={useCall("memory_review", {})}>
      {({ results }) =>
        results.length === 0 ? (
          <Empty icon="done" title="Nothing is stale">
            A memory is marked when a file that it is about changes or goes.
          </Empty>
        ) : (
          <Rows memories={pageOf(results, offset)} total={results.length} />
        )
      }
    </Loaded>
  );
}

function Found({ query }: { query: string }): JSX.Element {
  const answer = useCall("memory_search", { query, limit: FOUND_AT_MOST, include_retired: true });
  return (
    <Card
      title="Best matches"
      aside={
        answer.data && (
          <span class="quiet">
            At most {FOUND_AT_MOST}, by {answer.data.ranked_by}
          </span>
        )
      }
    >
      <Loaded answer={answer}>
        {({ results }) =>
          results.length > 0 ? (
            <Rows memories={results} />
          ) : (
            <Empty icon="search" title="No memory matches">
              Try other words, an error's text or an identifier.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

export function Memories(): JSX.Element {
  const [query, shown] = [useQuery(), useChoice("show", SHOWN)];
  const unsaved = Object.entries(useDrafts()).flatMap(([id, draft]) => (draft.length > 0 ? id : []));
  const { id: open } = useRoute().params;
  if (query) return <Found query={query} />;
  return (
    <Card title="Memories" aside={<Choices label="Which memories" look="chips" param="show" options={SHOWN} />}>
      {unsaved
        .filter((id) => id !== open)
        .map((id) => (
          <Notice key={id} tone="warn">
            An edit of <a href={linkWith({ id })}>{id}</a> is not saved.
          </Notice>
        ))}
      {shown === "stale" ? <Stale /> : <Listing key={shown} name={shown} />}
    </Card>
  );
}
