// Replays each project's shell calls and edits in order through the hooks, with nobody writing a memory, and counts the
// notes that come. The commands are strings in payloads, and none is ever run.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { transcriptsIn } from "./transcripts.ts";

// The labels come from patterns of their own, and from nothing in Rutter.
const HIDDEN =
  /^(?:--- FAIL|FAIL\b|fatal:|panic:|error: (?:script|unrecognized|unexpected)|npm (?:error|ERR!)|Traceback|[1-9]\d* fail$|\S+ ERROR task failed|(?:\S*sh|\(eval\)):.*(?:not found|no matches found|no such file)|[\w-]+: .*(?:No such file|illegal option))/;
const TELLING = /error|fail|fatal|not found|denied|cannot|no such|no matches|unknown|invalid|illegal/i;
/** These stand under any failure of their tool, or name a test that passed, so one that recurs is not the same failure. */
const VERDICT =
  /^(?:FAIL\b|[$#✔✓] |\d+ fail(?:ing|ed)?\b|\S+ ERROR task failed|error: script|npm (?:error|ERR!) (?:code|A complete)|Traceback|Found \d+ errors?|exit status|× Some errors)/;

/** Undefined for a call that did not fail, and empty where no line tells its failure from others. */
function errorOf({ exitCode, output }) {
  const lines = Bun.stripANSI(output)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^Exit code \d+$/.test(line));
  if (exitCode === 0 && ![...lines.slice(0, 3), ...lines.slice(-10)].some((line) => HIDDEN.test(line)))
    return undefined;
  // Passing tests print errors too, so of a test run only a failed test's name counts.
  const isTestRun = lines.some((line) => /^(?:ok\s|=== RUN|--- FAIL|\(pass\)|\d+ pass$|bun test v)/.test(line));
  const line = lines.find((one) => (isTestRun ? /^(?:--- FAIL|\(fail\))/ : TELLING).test(one) && !VERDICT.test(one));
  return (line ?? "")
    .replace(/\S*\/(?=\S)/g, "")
    .replace(/[\d.]*\d/g, "0")
    .slice(0, 100);
}

function stepsIn(folder) {
  const steps = transcriptsIn(folder).flatMap((transcript) =>
    [...transcript.steps()]
      .filter(({ kind, exitCode }) => kind === "edit" || (kind === "shell" && exitCode !== undefined))
      .map((step) => ({ ...step, root: transcript.cwd, session: transcript.session })),
  );
  return [...new Map(steps.toReversed().map((step) => [step.id, step])).values()].reverse().sort((a, b) => a.at - b.at);
}

const throughBinary = async (box, payload) =>
  (await box.hook(payload, { args: ["--components", "memory"], env: { CLAUDE_PROJECT_DIR: box.repo } })).context;

async function notesOn(box, { kind, id, session, subagent, root, cwd = root, path, command, output, exitCode }, fire) {
  const here = (text) => (root ? text.replaceAll(root, box.repo) : text);
  const call = { session_id: session, agent_id: subagent, tool_use_id: id, cwd: here(cwd) };
  const send = (hook_event_name, more) => fire(box, { ...call, hook_event_name, ...more });
  if (kind === "edit") return send("PostToolUse", { tool_name: "Edit", tool_input: { file_path: here(path) } });
  Object.assign(call, { tool_name: "Bash", tool_input: { command: here(command) } });
  const before = await send("PreToolUse");
  const after = await (exitCode === 0
    ? send("PostToolUse", { tool_response: { stdout: here(output), stderr: "" } })
    : send("PostToolUseFailure", { error: `Exit code ${exitCode}\n${here(output).replace(/^Exit code \d+\n/, "")}` }));
  return { before, after };
}

export async function replayProject(folder, fire = throughBinary) {
  await using box = new Sandbox({ model: false });
  await box.json(["init"]);
  const [calls, firstMet] = [[], new Map()];
  for (const step of stepsIn(folder)) {
    const notes = await notesOn(box, step, fire);
    if (step.kind !== "shell") continue;
    const error = errorOf(step);
    const isRepeat = Boolean(error) && firstMet.getOrInsert(error, step.session) !== step.session;
    calls.push({ session: step.session, command: step.command, error, isRepeat, ...notes });
  }
  return { calls, lessons: (await box.json(["memory", "list", "--limit", "500"])).results };
}

const share = (some, all) =>
  `${some.length} of ${all.length} (${Math.round((100 * some.length) / (all.length || 1))}%)`;

export function figuresOf(calls) {
  const isNoted = ({ before, after }) => before || after;
  const [repeats, warned] = [calls.filter(({ isRepeat }) => isRepeat), calls.filter(({ before }) => before)];
  const notes = warned.length + calls.filter(({ after }) => after).length;
  return {
    calls: calls.length,
    "repeats noted": share(repeats.filter(isNoted), repeats),
    "warnings right": share(
      warned.filter(({ error }) => error !== undefined),
      warned,
    ),
    notes,
    "in 100 calls": ((100 * notes) / calls.length).toFixed(2),
  };
}

/** `folder` has one folder for each project, as `unpack-transcripts` leaves it. `RUTTER_MISSES=1` lists the lessons, each note, and each repeat that had none. */
export async function lessonsBench(folder, only, fire = throughBinary) {
  const [rows, all] = [{}, []];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    const { calls, lessons } = await replayProject(join(folder, project), fire);
    rows[project] = { ...figuresOf(calls), "live lessons": lessons.length };
    all.push(...calls);
    if (process.env.RUTTER_MISSES) for (const { gist } of lessons) console.log(gist);
    if (process.env.RUTTER_MISSES)
      for (const call of calls.filter(({ isRepeat, before, after }) => isRepeat || before || after))
        console.log(JSON.stringify({ project, ...call }));
  }
  // One trap of one project would otherwise carry the figures.
  const trapped = new Set(all.filter(({ command }) => /\brtk bun\b/.test(command)));
  const sessions = (calls) => [...new Set(calls.map(({ session }) => session))];
  const failed = [...trapped].filter(({ error }) => error?.includes("'bun'"));
  console.table({
    ...rows,
    all: figuresOf(all),
    "all but `rtk bun`": figuresOf(all.filter((call) => !trapped.has(call))),
  });
  console.log(
    `Sessions warned of \`rtk bun\`: ${share(sessions(failed.filter(({ before }) => before)), sessions(failed))}`,
  );
}
