import type { JSX } from "preact";
import { useCall } from "../core/use-call.ts";
import { holds, shortActor, size } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Command } from "../parts/command.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, Facts, Row, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { useQuery } from "../parts/search-box.tsx";

export function Undone(): JSX.Element {
  const [query, offset] = [useQuery(), useOffset()];
  return (
    <Card title="Writes that were put back">
      <Loaded answer={useCall("undo_list", {})}>
        {({ entries }) => {
          const matching = entries.filter(({ path, why }) => holds(`${path} ${why}`, query));
          return matching.length === 0 ? (
            <Empty icon="done" title={query ? "No undone write matches" : "Nothing has been undone"}>
              When a shell command plainly writes what a rule forbids, the file is put back. What the command wrote is
              kept here.
            </Empty>
          ) : (
            <>
              <ul class="rows">
                {pageOf(matching, offset).map(({ id, path, why, bytes, at, unreadable }) => (
                  <Row key={id} id={id}>
                    <code class="headline">{path || id}</code>
                    <span class="meta">
                      <span class="reason">{why}</span>
                      {!unreadable && <span>{bytes === null ? "a deletion" : size(bytes)}</span>}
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
      {({ id: own, path, why, actor, at, file, text }) => (
        <>
          <h2>
            <code>{path}</code>
          </h2>
          <Facts
            of={{
              Why: why,
              By: shortActor(actor),
              When: <Ago at={at} />,
              "Bring it back": <Command text={`rutter undo restore ${own}`} />,
              "Delete it": <Command text={`rutter undo drop ${own}`} />,
            }}
          />
          <Section title="What the command left">
            {text !== null ? (
              <Output text={text} />
            ) : (
              <p class="quiet">{file ? "It is not text." : "It had deleted the file."}</p>
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}
