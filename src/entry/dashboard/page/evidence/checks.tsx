import type { JSX } from "preact";
import type { History, PastRun, Standing } from "../../../../features/evidence/index.ts";
import { linkWith } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { ageOf, counted, duration } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Empty } from "../parts/empty.tsx";
import { Card, useOpener } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Prose } from "../parts/prose.tsx";
import { Legend, State, type StateOf, TONES, useMeanings } from "../parts/states.tsx";
import { runId } from "./ids.ts";

const RUNS_SHOWN = 30;
const [STEP, BAR, HEIGHT] = [11, 8, 26];

/** A failure stands taller than a pass, so that colour is not all that tells them apart. */
const TALLNESS = { failed: 20, passed: 13, unobserved: 6 };

function Runs({ runs }: { runs: PastRun[] }): JSX.Element {
  const opener = useOpener();
  return (
    <svg class="runs" width={runs.length * STEP} height={HEIGHT} aria-label="Its runs, oldest first">
      {runs.map(({ seq, outcome, flaky, ms, at }, place) => (
        <a key={seq} class={TONES.check[outcome]} {...opener(runId(seq))}>
          <title>{`Run ${seq} ${outcome}${flaky ? ", flaky" : ""}: ${duration(ms)}, ${ageOf(at)}`}</title>
          <rect x={place * STEP + 1} y={21 - TALLNESS[outcome]} width={BAR} height={TALLNESS[outcome]} rx="2" />
          {flaky && <circle cx={place * STEP + 1 + BAR / 2} cy={HEIGHT - 2} r="1.5" />}
        </a>
      ))}
    </svg>
  );
}

export function StandingOf({ standing: { name, command, outcome, reason, seq } }: { standing: Standing }): JSX.Element {
  const meaning = useMeanings("check")[outcome];
  return (
    <div class="standing">
      <div class="meta">
        <State of="check" is={outcome} />
        <strong>{name ?? command}</strong>
        {seq && <a href={linkWith({ id: runId(seq) })}>Its output</a>}
      </div>
      <p class="quiet text">{reason ? <Prose text={reason} /> : meaning}</p>
    </div>
  );
}

const statesOf = (runs: PastRun[], standing: Standing | undefined): StateOf<"check">[] => [
  ...(standing ? [standing.outcome] : []),
  ...(runs.some(({ flaky }) => flaky) ? (["flaky"] as const) : []),
];

function Check({ history: { name, command, runs }, standing }: { history: History; standing?: Standing }): JSX.Element {
  const last = runs.at(-1);
  const passed = runs.filter(({ outcome }) => outcome === "passed").length;
  const opener = useOpener();
  return (
    <li class="row check">
      <div class="meta">
        <a class="name" data-row="opens" tabIndex={0} {...(last && opener(runId(last.seq)))}>
          {name ?? command}
        </a>
        {statesOf(runs, standing).map((state) => (
          <State key={state} of="check" is={state} />
        ))}
        {name && <code class="clip">{command}</code>}
      </div>
      {last ? (
        <div class="meta">
          <Runs runs={runs} />
          <span>
            {passed} of {counted(runs.length, "run")} passed
          </span>
          <Ago at={last.at} />
        </div>
      ) : (
        <span class="meta">It has not run in this worktree.</span>
      )}
    </li>
  );
}

export function Checks({ standings }: { standings: Standing[] }): JSX.Element {
  const standingOf = (history: History): Standing | undefined =>
    standings.find(({ name, command }) => (name ?? command) === (history.name ?? history.command));
  return (
    <Card title="Check history" aside={<span class="quiet">The last {RUNS_SHOWN} runs of each</span>}>
      <Loaded answer={useCall("check_history", { limit: RUNS_SHOWN })}>
        {({ checks }) => {
          const unrun = standings.flatMap(({ name, command }) =>
            name && !checks.some((one) => one.name === name) ? { name, command, runs: [] } : [],
          );
          const all = [...checks, ...unrun];
          return all.length === 0 ? (
            <Empty icon="evidence" title="No check has been run" commands={["rutter check init", "rutter check"]}>
              Rutter records which checks ran on which code, whether you or an agent ran them, and spots the flaky ones.
            </Empty>
          ) : (
            <>
              <ul class="rows">
                {all.map((history) => (
                  <Check key={history.name ?? history.runs[0]?.seq} history={history} standing={standingOf(history)} />
                ))}
              </ul>
              <Legend of="check" shown={all.flatMap((history) => statesOf(history.runs, standingOf(history)))} />
              {checks.some(({ runs }) => runs.some(({ flaky }) => flaky)) && (
                <p class="footnote">A dot marks each flaky run.</p>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
