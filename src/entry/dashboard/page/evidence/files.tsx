import type { JSX } from "preact";
import type { Xray } from "../../../../features/evidence/index.ts";
import { listed } from "../core/words.ts";
import { Card, Row, Section } from "../parts/layout.tsx";
import { Notice } from "../parts/notice.tsx";
import { Pager, pageOf, useOffset } from "../parts/pager.tsx";
import { Legend, State } from "../parts/states.tsx";
import { StandingOf } from "./checks.tsx";
import { useChosenFiles } from "./chosen-files.ts";
import { flagsOf } from "./flags.ts";
import { fileId } from "./ids.ts";

export function Files({ xray }: { xray: Xray }): JSX.Element {
  const files = useChosenFiles(xray);
  return (
    <Card title="Files, in review order">
      <ul class="rows">
        {pageOf(files, useOffset()).map((file) => (
          <Row key={file.path} id={fileId(file.path)}>
            <span class="file">
              <State of="file" is={file.state} />
              <code class={file.change}>{file.path}</code>
              <span class="meta">
                {[...flagsOf(file), ...(file.change === "modified" ? [] : [file.change])].join(", ")}
              </span>
            </span>
          </Row>
        ))}
      </ul>
      {files.length === 0 && <p class="footnote">None matches.</p>}
      {xray.prose.length > 0 && <p class="footnote">Prose, which no check reads: {listed(xray.prose, 20)}.</p>}
      <Pager total={files.length} />
    </Card>
  );
}

export function FileDetail({ xray, path }: { xray: Xray; path: string }): JSX.Element {
  const file = xray.files.find((one) => one.path === path);
  if (!file) return <p class="quiet">That file has not changed since {xray.base.ref}.</p>;
  const { state, change, checks, drift, weakened, untested } = file;
  const ranges =
    untested === "all" ? [] : untested.map(([first, last]) => (first === last ? first : `${first}–${last}`));
  const readers = xray.checks.filter(({ name, command }) => checks.includes(name ?? command));
  const silent = readers.flatMap(({ name, command, outcome }) => (outcome === "unobserved" ? (name ?? command) : []));
  return (
    <>
      <div class="meta">
        <span>{change}</span>
      </div>
      <h2>
        <code>{path}</code>
      </h2>
      <Legend of="file" shown={[state]} />
      {checks.length === 0 && <Notice tone="warn">No check is known to read it.</Notice>}
      {silent.length > 0 && <Notice tone="warn">There is no result from {listed(silent)}.</Notice>}
      {weakened.map(({ detail }) => (
        <Notice key={detail} tone="warn">
          It weakens the tests: {detail}.
        </Notice>
      ))}
      {drift && <Notice tone="warn">It was changed outside its claim's scope.</Notice>}
      {untested.length > 0 && (
        <Notice tone="warn">
          {untested === "all" ? "No test loads it." : `No test ran these changed lines: ${ranges.join(", ")}.`}
        </Notice>
      )}
      {checks.length > 0 && (
        <Section title="Checks that read it">
          {readers.map((standing) => (
            <StandingOf key={standing.name ?? standing.command} standing={standing} />
          ))}
        </Section>
      )}
    </>
  );
}
