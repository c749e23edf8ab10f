import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { holds, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Command } from "../parts/command.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Facts, Row, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { useQuery } from "../parts/search-box.tsx";

const FILES_SHOWN = 50;

export function Undone(): JSX.Element {
  const [query, offset] = [useQuery(), useOffset()];
  return (
    <Card title="Lost work, and writes that were put back">
      <Loaded answer={useCall("undo_list", {})}>
        {({ entries }) => {
          const matching = entries.filter(({ label, why }) => holds(`${label} ${why}`, query));
          return matching.length === 0 ? (
            <Empty icon="done" title={query ? "Nothing kept matches" : "Nothing has been lost or undone"}>
              Uncommitted work that a call removes or replaces is kept here, and so is a write that a rule puts back.
            </Empty>
          ) : (
            <>
              <ul class="rows">
                {pageOf(matching, offset).map(({ id, path, label, why, at, isRestored }) => (
                  <Row key={id} id={id}>
                    <code class="headline">{path || id}</code>
                    <span class="meta">
                      <span class="reason">{why}</span>
                      <span>{isRestored ? "restored" : `restoring ${label}`}</span>
                      <Ago at={at} />
                    </span>
                  </Row>
                ))}
              </ul>
              <Pager total={matching.length} />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

export function UndoneDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded answer={useCall("undo_show", { id })}>
      {({ id: own, path, label, why, command, actor, at, root, files }) => (
        <>
          <h2>
            <code>{path}</code>
          </h2>
          <Facts
            of={{
              Restoring: label,
              ...(why !== command && { Why: why }),
              ...(command && { Call: <code>{command}</code> }),
              ...(actor && { By: shortActor(actor) }),
              Worktree: root,
              When: <Ago at={at} />,
              "Bring it back": <Command text={`rutter undo restore ${own}`} />,
              "Delete it": <Command text={`rutter undo drop ${own}`} />,
            }}
          />
          {files.slice(0, FILES_SHOWN).map(({ path: name, diff, remark }) => (
            <Section key={name} title={name}>
              {remark && <p class="quiet">{remark}</p>}
              {diff && <Output text={diff} />}
            </Section>
          ))}
          {files.length > FILES_SHOWN && <Command text={`rutter undo show ${own}`} />}
        </>
      )}
    </Loaded>
  );
}
