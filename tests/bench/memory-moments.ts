// Memory around tool calls: what a failure brings, and how long a consolidation takes to plan.
import { join } from "node:path";
import { BINARY } from "../support/sandbox.ts";
import { grownTo } from "./memory-speed.ts";
import { pushTo, rutterWith } from "./rutter.ts";
import { mean, readJsonl } from "./sets.ts";
import { interleaved, median, timed } from "./timing.ts";

export const everyday = () => readJsonl(join(import.meta.dir, "data/everyday-failures/failures.jsonl"));

function fire({ box }, components, payload) {
  const stdin = Buffer.from(
    JSON.stringify({ session_id: crypto.randomUUID(), cwd: box.repo, tool_name: "Bash", ...payload }),
  );
  const startedAt = performance.now();
  const { stdout } = Bun.spawnSync([`${BINARY}-hook`, "--components", components], {
    cwd: box.repo,
    env: box.env,
    stdin,
  });
  return { ms: performance.now() - startedAt, output: stdout.toString() };
}

const failure = (tool, { command, error }) =>
  fire(tool, "memory", { hook_event_name: "PostToolUseFailure", tool_input: { command }, error });

/** The sets' error texts have no command, so each gets one that says nothing. */
const errorCases = ({ prompts }) =>
  prompts
    .filter(({ kind }) => kind === "error")
    .map((prompt) => ({ ...prompt, command: "./scripts/run.sh", error: `Exit code 1\n${prompt.text}` }));

export function failureQuality(tool, set, ordinary) {
  const shown = (one) => tool.pushedKeys(failure(tool, one).output);
  return {
    found: mean(errorCases(set).map((one) => shown(one).some((key) => one.relevant.includes(key)))),
    silent: mean(ordinary.map((one) => shown(one).length === 0)),
  };
}

async function onFailures(sets) {
  const ordinary = everyday();
  const rows = [];
  for (const set of sets) {
    for (const model of [true, false]) {
      await using tool = await rutterWith(set.memories, { model });
      const { found, silent } = failureQuality(tool, set, ordinary);
      const slips = ordinary.filter(({ kind }) => /mistyped|wrong|missing/.test(kind));
      const times =
        model &&
        (await interleaved([...errorCases(set), ...errorCases(set), ...errorCases(set)], {
          failure: (one) => failure(tool, one).ms,
          prompt: ({ command, text }) => pushTo(tool, `${command}\n${text}`).ms,
        }));
      rows.push({
        set: set.name + (set.heldOut ? " (held out)" : ""),
        model,
        "lesson found": found.toFixed(2),
        "silent on everyday": silent.toFixed(2),
        "on slips": mean(slips.map((one) => !failure(tool, one).output)).toFixed(2),
        ...(times && {
          failure: `${median(times.failure).toFixed(1)} ms`,
          "same text as a prompt": `${median(times.prompt).toFixed(1)} ms`,
        }),
      });
    }
  }
  console.table(rows);
}

async function onPlanning(sets) {
  await using tool = await rutterWith(
    grownTo(
      2000,
      sets[0].memories.filter((one) => !one.superseded_by),
      sets,
    ),
  );
  await using worker = await tool.box.mcp({ args: ["--mode", "consolidator"] });
  let served = "";
  const next = () =>
    timed(async () => {
      served = (await worker.call("memory_next_group", {})).text;
    });
  const [first, second] = [await next(), await next()];
  const groups = Number(/"remaining_groups":(\d+)/.exec(served)[1]) + 1;
  console.log(
    `Planning 2,000 journal records into ${groups} groups took ${first.toFixed(0)} ms (target: under 2,000), and the next call ${second.toFixed(0)} ms.`,
  );
}

export async function memoryMoments(sets) {
  await onFailures(sets);
  await onPlanning(sets);
}
