import type { JSX } from "preact";
import type { DecisionCounts as Decisions, LogEntry as Entry } from "../../../../features/guard/index.ts";
import { useCall } from "../core/use-call.ts";
import { shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Choices, useChoice } from "../parts/choices.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PAGE_SIZE, Pager, useOffset } from "../parts/pager.tsx";
import { useQuery } from "../parts/search-box.tsx";
import { Legend, State, type StateOf } from "../parts/states.tsx";
import { DECISIONS } from "./kinds.ts";

const SHOWN = { all: "All", deny: "Denied", ask: "Asked", warn: "Warned" };

const NO_MATCH = (
  <Empty icon="search" title="No decision matches">
    The log keeps the latest few thousand.
  </Empty>
);

const statesOf = ({ decision, shadow }: Entry): StateOf<"decision">[] => [
  DECISIONS[decision as keyof Decisions],
  ...(shadow ? (["shadow"] as const) : []),
];

function Decision({ entry: { at, actor, decision, shadow, rules, call, reason } }: { entry: Entry }): JSX.Element {
  const state = DECISIONS[decision as keyof Decisions];
  const command = reason ? call.replace(/[ \t]*#RUTTER-FORCE[ \t]+#Reason:.*/, "") : call;
  return (
    <li class="row decision" data-row tabIndex={-1}>
      {state && <State of="decision" is={state} />}
      <div>
        <code class="text">{command}</code>
        {reason && <blockquote>{reason}</blockquote>}
      </div>
      <span class="meta">
        {shadow && <State of="decision" is="shadow" />}
        <span class="reason">{[...new Set(rules)].join(", ")}</span>
        <span>{shortActor(actor)}</span>
        <Ago at={at} />
      </span>
    </li>
  );
}

function Entries({ decision, empty }: { decision?: keyof Decisions; empty: JSX.Element }): JSX.Element {
  const [match, offset] = [useQuery(), useOffset()];
  return (
    <Loaded answer={useCall("guard_log", { decision, match, limit: offset + PAGE_SIZE })}>
      {({ entries, total }) =>
        total === 0 ? (
          match ? (
            NO_MATCH
          ) : (
            empty
          )
        ) : (
          <>
            <ul class="rows">
              {entries.slice(offset).map((entry) => (
                <Decision key={`${entry.at} ${entry.actor} ${entry.call}`} entry={entry} />
              ))}
            </ul>
            <Pager total={total} />
            <Legend of="decision" shown={entries.slice(offset).flatMap(statesOf)} />
          </>
        )
      }
    </Loaded>
  );
}

export function Log(): JSX.Element {
  const shown = useChoice("show", SHOWN);
  const first = (
    <Empty
      icon="guards"
      title="Nothing has been stopped yet"
      commands={["rutter install --components guards", "rutter guard explain 'git push --force'"]}
    >
      Guards look at each call before it runs, and stop accidents such as a force push, a lost edit or a leaked secret.
    </Empty>
  );
  return (
    <Card
      title="Latest decisions"
      aside={<Choices label="Which decisions" look="chips" param="show" options={SHOWN} />}
    >
      {shown === "all" ? <Entries empty={first} /> : <Entries decision={shown} empty={NO_MATCH} />}
    </Card>
  );
}

export function Overrides(): JSX.Element {
  const empty = (
    <Empty icon="done" title="No guard has been overridden">
      An agent may edit files through the shell if it gives a reason. Each time is listed here, with that reason.
    </Empty>
  );
  return (
    <Card title="Overrides, with the agent's reason">
      <Entries decision="overridden" empty={empty} />
    </Card>
  );
}
