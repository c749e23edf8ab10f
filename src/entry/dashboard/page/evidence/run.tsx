import type { JSX } from "preact";
import type { RunFacts, RunText } from "../../../../features/evidence/index.ts";
import { useCall } from "../core/use-call.ts";
import { duration, listed } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Facts, Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Output } from "../parts/output.tsx";
import { Prose } from "../parts/prose.tsx";
import { Legend } from "../parts/states.tsx";

function Run({ at, facts, text }: { at: number; facts: RunFacts; text: RunText | null }): JSX.Element {
  const { outcome, check, tests, ms, exit_code, agent, model, repairs } = facts;
  return (
    <>
      <div class="meta">
        <Ago at={new Date(at).toISOString()} />
      </div>
      <h2>{check ?? "A command"}</h2>
      <Legend of="check" shown={[outcome]} />
      {text?.reason && (
        <p>
          <Prose text={text.reason} />
        </p>
      )}
      <Facts
        of={{
          Command: text && <code class="text">{text.command}</code>,
          [tests?.unit ? `Tests, by ${tests.unit}` : "Tests"]:
            tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
          Ended: `after ${duration(ms)}, with exit code ${exit_code}`,
          "Run by": [agent, model].filter(Boolean).join(" on "),
          "Mended in": repairs && listed(repairs.files),
        }}
      />
      <Section title="The end of its output">
        {text?.output ? (
          // As a terminal would leave a progress line.
          <Output
            text={text.output
              .replaceAll("\r\n", "\n")
              .split("\n")
              .map((line) => line.split("\r").findLast(Boolean))
              .join("\n")}
          />
        ) : (
          <p class="quiet">{text ? "It printed nothing." : "Its text has been erased."}</p>
        )}
      </Section>
    </>
  );
}

export function RunDetail({ seq }: { seq: number }): JSX.Element {
  return (
    <Loaded answer={useCall("ledger_show", { entry: seq })}>
      {({ kind, at, facts, text }) =>
        kind === "run" ? (
          <Run at={at} facts={facts as unknown as RunFacts} text={text as RunText | null} />
        ) : (
          <p class="quiet">Entry {seq} of the ledger is no run.</p>
        )
      }
    </Loaded>
  );
}

export function LatestFailure({ name }: { name: string }): JSX.Element {
  return (
    <Loaded answer={useCall("check_history", {})}>
      {({ checks }) => {
        const runs = checks.find((check) => check.name === name)?.runs;
        const failure = runs?.findLast(({ outcome }) => outcome === "failed");
        return failure ? <RunDetail seq={failure.seq} /> : <p class="quiet">{name} has not failed here lately.</p>;
      }}
    </Loaded>
  );
}
