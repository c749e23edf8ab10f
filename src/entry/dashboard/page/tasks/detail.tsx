import type { JSX } from "preact";
import { linkWith } from "../core/route.ts";
import { PACE, useCall } from "../core/use-call.ts";
import { capitalised, counted, grouped, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Facts, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { Legend } from "../parts/states.tsx";
import { statesOf } from "./standing.ts";

const LISTED = 30;

function linksTo(ids: string[]): JSX.Element | false {
  return (
    ids.length > 0 && (
      <>
        {ids.slice(0, LISTED).map((id) => (
          <a key={id} class="token" href={linkWith({ id })}>
            {id}
          </a>
        ))}
        {ids.length > LISTED && `and ${grouped(ids.length - LISTED)} more`}
      </>
    )
  );
}

export function TaskDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded answer={useCall("task_show", { id }, PACE.live)}>
      {(task) => {
        const { title, owner, scopes, priority, attempt, commit, blocker, plan, subtasks, history } = task;
        return (
          <>
            <div class="meta">
              <code>{task.id}</code>
            </div>
            <h2 class="text">{title}</h2>
            <Legend of="task" shown={statesOf(task)} />
            <Facts
              of={{
                Owner: owner && `${shortActor(owner)}${attempt > 1 ? `, on attempt ${attempt}` : ""}`,
                Scope:
                  scopes.length > 0 &&
                  scopes.map((scope) => (
                    <code key={scope} class="token">
                      {scope}
                    </code>
                  )),
                "Depends on": linksTo(task.depends_on),
                "Waits for": linksTo(task.waits_for),
                "Part of": plan && linksTo([plan.id]),
                Subtasks: linksTo(subtasks.map((part) => part.id)),
                Priority: priority,
                Commit: commit && <code>{commit.slice(0, 10)}</code>,
              }}
            />
            {blocker && (
              <Section title="Why it was sent back">
                <Output text={blocker} />
              </Section>
            )}
            <Section title="History and notes">
              <ol class="timeline">
                {history
                  .slice(-LISTED)
                  .map(({ at, actor, event, detail }) => (
                    <li key={`${at} ${event} ${detail}`}>
                      <div class="meta">
                        <strong>{capitalised(event)}</strong>
                        <span>{shortActor(actor)}</span>
                        {at && <Ago at={at} />}
                      </div>
                      {detail && (
                        <p class={event === "note" ? "text" : "text quiet small"}>
                          {event === "note" ? detail : detail.split("\n")[0]}
                        </p>
                      )}
                    </li>
                  ))
                  .reverse()}
              </ol>
              {history.length > LISTED && (
                <p class="quiet">
                  And {counted(history.length - LISTED, "earlier step")}, which <code>rutter task show</code> lists.
                </p>
              )}
            </Section>
          </>
        );
      }}
    </Loaded>
  );
}
