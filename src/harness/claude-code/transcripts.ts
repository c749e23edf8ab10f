// Claude Code keeps a folder for each place that it was started in, and in it a file for each session and subagent.

import { basename, join, resolve } from "node:path";
import { variables } from "../../core/base/environment.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Step, Transcript } from "../../core/call/transcript.ts";
import { entriesIn } from "../../core/shell/disk.ts";
import type { TranscriptReader } from "../harness.ts";
import { type Fields, isTyped, textIn } from "../payload.ts";
import {
  filesUnder,
  linesOf,
  listIn,
  OpenCalls,
  objectIn,
  recordIn,
  type TranscriptFile,
  timeIn,
  transcriptFile,
  wordsIn,
} from "../transcript-file.ts";

type Call = Extract<Step, { kind: "shell" | "edit" }>;
type Origin = Pick<Step, "id" | "at" | "branch" | "subagent">;

/** A longer name is cut here, and ends in a hash. */
const LONGEST_NAME = 200;
const EDITORS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);
const STILL_RUNNING = /^Command (?:running in|did not complete|was manually backgrounded)/;
const HARNESS_TEXT = /^\s*(?:<(?:local-)?(?:command|bash)-|\[Request interrupted)/;
/** An editor puts these before what the person typed. */
const EDITOR_NOTES = /^(?:\s*<(ide_\w+)>[\s\S]*?<\/\1>\s*)+/;

const folderName = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, "-").slice(0, LONGEST_NAME);

function callOf({ name, input }: Fields, origin: Origin, cwd: string): Call | undefined {
  const { command, run_in_background, file_path, notebook_path } = objectIn(input);
  if (name === "Bash" && typeof command === "string")
    return { ...origin, kind: "shell", command, cwd, output: "", exitCode: run_in_background ? undefined : 0 };
  const path = EDITORS.has(textIn(name)) && textIn(file_path ?? notebook_path);
  return path ? { ...origin, kind: "edit", path: resolve(cwd, path) } : undefined;
}

function ended(call: Call, { content, is_error }: Fields): Step | undefined {
  if (call.kind === "edit") return is_error ? undefined : call;
  const output = wordsIn(content);
  if (!is_error) return { ...call, output, exitCode: STILL_RUNNING.test(output) ? undefined : call.exitCode };
  // Any other error is a refusal: by the person, a hook or the tool.
  const [heading, code] = /^(?:Error: )?Exit code (\d+)\n?/.exec(output) ?? [];
  return heading ? { ...call, output: output.slice(heading.length), exitCode: Number(code) } : undefined;
}

function* stepsIn(outer: Fields, calls: OpenCalls<Call>, began: string, modifiedAt: number): Generator<Step> {
  const progress = outer.type === "progress" ? objectIn(outer.data) : undefined;
  const record = progress ? objectIn(progress.message) : outer;
  const subagent = textIn((progress ?? outer).agentId) || (progress || outer.isSidechain ? "subagent" : undefined);
  const attachment = objectIn(record.attachment);
  const isQueued = attachment.type === "queued_command";
  if (record.type !== "user" && record.type !== "assistant" && !isQueued) return;

  const content = isQueued ? attachment.prompt : objectIn(record.message).content;
  const text = wordsIn(content).replace(EDITOR_NOTES, "");
  const origin = {
    id: textIn(record.uuid) || shortHash(textIn(record.timestamp), text),
    at: timeIn(record, modifiedAt),
    branch: textIn(outer.gitBranch) || undefined,
    subagent,
  };
  if (text.trim() && record.type === "assistant") yield { ...origin, kind: "reply", text };
  else if (text.trim()) {
    const isOwn = subagent || record.isMeta || record.isCompactSummary || HARNESS_TEXT.test(text);
    yield { ...origin, kind: "prompt", text, typedByPerson: !isOwn && isTyped(text) };
  }
  for (const block of listIn(content)) {
    const id = textIn(block.id ?? block.tool_use_id);
    if (block.type === "tool_use") {
      const call = callOf(block, { ...origin, id }, textIn(outer.cwd) || began);
      if (call) calls.set(id, call);
      const plan = block.name === "ExitPlanMode" && textIn(objectIn(block.input).plan);
      if (plan) yield { ...origin, id, kind: "reply", text: plan };
    } else if (block.type === "tool_result") {
      const call = calls.take(id);
      const step = call && ended(call, block);
      if (step) yield step;
    }
  }
}

function* stepsOf(file: TranscriptFile, cwd: string, fromByte?: number): Generator<Step> {
  const calls = new OpenCalls<Call>();
  for (const { line, isNew } of linesOf(file, fromByte)) {
    // Most of the bytes are files that the agent read, which need not be parsed.
    const isResult = line.includes('"tool_use_id":"') && !line.includes('"type":"tool_use"');
    if (isResult && !calls.keys().some((id) => line.includes(id))) continue;
    for (const step of stepsIn(recordIn(line), calls, cwd, file.modifiedAt)) if (isNew) yield step;
  }
}

function open(path: string): Transcript | undefined {
  const file = transcriptFile(path);
  if (!file) return undefined;
  for (const { line } of linesOf(file)) {
    const record = recordIn(line);
    const cwd = textIn(record.cwd);
    if (!cwd) continue;
    // A forked session begins with its parent's records.
    const session = (record.isSidechain === true && textIn(record.sessionId)) || basename(path, ".jsonl");
    return { harness: "claude-code", session, cwd, ...file, steps: (fromByte) => stepsOf(file, cwd, fromByte) };
  }
  return undefined;
}

export const transcripts: TranscriptReader = {
  open,
  find(checkouts) {
    const projects = join(variables().CLAUDE_CONFIG_DIR || join(homeDir(), ".claude"), "projects");
    const ours = checkouts.roots.map(folderName);
    return entriesIn(projects).flatMap(({ name }) => {
      if (!ours.some((own) => `${name}-`.startsWith(`${own}-`))) return [];
      const found = filesUnder(join(projects, name), /\.jsonl$/).flatMap((file) => open(file) ?? []);
      // Many folders have one name, so the records decide. Those that name a folder which is not filed here, and is
      // gone, were brought along when the project moved, unless another project has a claim to them.
      const isOursAlone =
        ours.includes(name) && found.every(({ cwd }) => folderName(cwd) !== name || checkouts.rootOf(cwd));
      return found.filter(({ cwd }) => checkouts.rootOf(cwd) || (isOursAlone && entriesIn(cwd).length === 0));
    });
  },
};
