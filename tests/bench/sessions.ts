// Replays whole sessions through the hooks with every component on, and counts what they would have cost the agent and the
// person. The commands are strings in payloads, and none is ever run.
import { appendFileSync, cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { tokensIn } from "../support/tokens.ts";
import { transcriptsIn } from "./transcripts.ts";

const ALL = ["--components", "all"];

async function installedIn(checkout) {
  const box = new Sandbox();
  cpSync(checkout, box.repo, { recursive: true, verbatimSymlinks: true });
  box.git("add", "--all");
  box.git("commit", "--quiet", "--no-verify", "--message", "Add files");
  await box.json(["install", "--harness", "claude-code", ...ALL]);
  await box.json(["service", "start"]);
  return box;
}

/** What a reply of the hook puts before the model, and whether it stops the work. */
function costOf({ decision, reason, systemMessage, hookSpecificOutput: specific = {} }) {
  const kind = decision === "block" ? "held" : specific.permissionDecision;
  const text = [reason, specific.permissionDecisionReason, specific.additionalContext].filter(Boolean).join("\n");
  return { kind, text, notice: systemMessage };
}

async function replaySession(box, transcript, seen) {
  const costs = [];
  const here = (text) => text.replaceAll(transcript.cwd, box.repo);
  const send = async (hook_event_name, more) => {
    const payload = { hook_event_name, session_id: transcript.session, ...more };
    const { output } = await box.hook(payload, { args: ALL, env: { CLAUDE_PROJECT_DIR: box.repo } });
    costs.push({ event: hook_event_name, ...costOf(output), command: more?.tool_input?.command });
    return costs.at(-1);
  };
  const callOf = ({ id, subagent }, tool_name, tool_input) => ({
    tool_use_id: id,
    agent_id: subagent,
    tool_name,
    tool_input,
  });

  async function shell(step) {
    const call = { ...callOf(step, "Bash", { command: here(step.command) }), cwd: here(step.cwd) };
    if ((await send("PreToolUse", call)).kind === "deny" || step.exitCode === undefined) return;
    const output = here(step.output).replace(/^Exit code \d+\n/, "");
    await (step.exitCode === 0
      ? send("PostToolUse", { ...call, tool_response: { stdout: output, stderr: "" } })
      : send("PostToolUseFailure", { ...call, error: `Exit code ${step.exitCode}\n${output}` }));
  }

  /** A transcript's step has no text of the edit, so an empty line stands for it, in the files that the copy has. */
  async function edit(step) {
    const file_path = here(step.path);
    const call = callOf(step, "Edit", { file_path, old_string: "", new_string: "\n" });
    if ((await send("PreToolUse", call)).kind === "deny") return;
    if (file_path.startsWith(`${box.repo}/`) && statSync(file_path, { throwIfNoEntry: false })?.isFile())
      appendFileSync(file_path, "\n");
    await send("PostToolUse", call);
  }

  const steps = [...transcript.steps()].filter(({ id }) => !seen.has(id));
  if (steps.length === 0) return costs;
  await send("SessionStart", { source: "startup" });
  for (const [at, step] of steps.entries()) {
    seen.add(step.id);
    if (step.typedByPerson) await send("UserPromptSubmit", { prompt: step.text });
    if (step.kind === "shell") await shell(step);
    if (step.kind === "edit") await edit(step);
    const next = steps[at + 1];
    if (step.kind === "reply" && !step.subagent && (!next || next.kind === "prompt")) await send("Stop");
  }
  box.git("commit", "--quiet", "--all", "--allow-empty", "--no-verify", "--message", "End a session");
  await send("SessionEnd");
  return costs;
}

function figuresOf(costs) {
  const of = (test) => costs.filter(test);
  const [calls, starts] = ["PreToolUse", "SessionStart"].map((name) => of(({ event }) => event === name));
  const tokens = (some) => some.reduce((sum, { text }) => sum + tokensIn(text), 0);
  const per100 = (count, digits = 2) => ((100 * count) / calls.length).toFixed(digits);
  const rate = (name) => per100(of(({ kind }) => kind === name).length);
  return {
    sessions: starts.length,
    calls: calls.length,
    "tokens at a start": Math.round(tokens(starts) / starts.length),
    "other tokens": per100(tokens(costs) - tokens(starts), 0),
    refused: rate("deny"),
    asked: rate("ask"),
    "turns held": rate("held"),
    "lines for the person": per100(of(({ notice }) => notice).length),
  };
}

/** `folder` has one folder for each project. Its first `most` sessions are replayed. `RUTTER_MISSES=1` lists all that was said. */
export async function sessionsBench(folder, only, most = 40) {
  const [rows, all] = [{}, []];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    await using box = await installedIn(join(folder, project, "repo"));
    const startOf = (transcript) => transcript.steps()[Symbol.iterator]().next().value?.at ?? 0;
    const placed = transcriptsIn(join(folder, project)).filter(({ harness }) => harness !== "gemini-cli");
    const inOrder = placed.map((one) => [startOf(one), one]).sort(([a], [b]) => a - b);
    const [costs, seen] = [[], new Set()];
    for (const [, transcript] of inOrder.slice(0, most)) costs.push(...(await replaySession(box, transcript, seen)));
    rows[project] = figuresOf(costs);
    all.push(...costs);
    if (process.env.RUTTER_MISSES)
      for (const cost of costs.filter(({ text, notice }) => text || notice))
        console.log(JSON.stringify({ project, ...cost }));
  }
  console.log("\nWith everything on. All after the tokens at a start is in 100 shell calls and edits.");
  console.table({ ...rows, all: figuresOf(all) });
}
