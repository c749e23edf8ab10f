// pi keeps a folder for each place that it was started in, and there a file for each session with a line for each entry.

import { join, resolve } from "node:path";
import { variables } from "../../core/base/environment.ts";
import type { Step, Transcript } from "../../core/call/transcript.ts";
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
import { endingOf, pathIn } from "./hooks.ts";

/** A skill that a person invokes is put before their own words. */
const SKILL = /^<skill name=[\s\S]*?<\/skill>\s*/;
const CUT_SHORT = /Command (?:aborted|timed out after .*)$/;

function stepOfCall(
  { name, arguments: given }: Fields,
  result: Fields,
  origin: Pick<Step, "id" | "at">,
  cwd: string,
): Step | undefined {
  const input = objectIn(given);
  if ((name === "write" || name === "edit") && result.isError !== true && pathIn(input))
    return { ...origin, kind: "edit", path: resolve(cwd, pathIn(input)) };
  if (name !== "bash" || typeof input.command !== "string") return undefined;
  const { output, exitCode } = endingOf(result);
  // Any other error is a refusal.
  if (exitCode === undefined && !CUT_SHORT.test(output)) return undefined;
  return { ...origin, kind: "shell", command: input.command, cwd, output, exitCode };
}

function* stepsOf(file: TranscriptFile, cwd: string, fromByte?: number): Generator<Step> {
  const calls = new OpenCalls<Fields>();
  for (const { line, isNew } of linesOf(file, fromByte)) {
    const record = recordIn(line);
    const message = objectIn(record.type === "message" && record.message);
    const [callId, at] = [textIn(message.toolCallId), timeIn(record, file.modifiedAt)];
    for (const block of listIn(message.content)) if (block.type === "toolCall") calls.set(textIn(block.id), block);
    const call = message.role === "toolResult" && calls.take(callId);
    if (!isNew) continue;
    const step = call && stepOfCall(call, message, { id: callId, at }, cwd);
    if (step) yield step;
    const [id, text] = [textIn(record.id), wordsIn(message.content).replace(SKILL, "")];
    if (text.trim() && message.role === "assistant") yield { id, at, kind: "reply", text };
    if (text.trim() && message.role === "user") yield { id, at, kind: "prompt", text, typedByPerson: isTyped(text) };
  }
}

function open(path: string): Transcript | undefined {
  const file = transcriptFile(path);
  const [first] = file ? linesOf(file).map(({ line }) => recordIn(line)) : [];
  const [session, cwd] = [textIn(first?.id), textIn(first?.cwd)];
  if (!file || first?.type !== "session" || !session || !cwd) return undefined;
  return { harness: "pi", session, cwd, ...file, steps: (fromByte) => stepsOf(file, cwd, fromByte) };
}

export const transcriptsIn = (usersFolder: string): TranscriptReader => ({
  open,
  find: (checkouts) =>
    filesUnder(variables().PI_CODING_AGENT_SESSION_DIR || join(usersFolder, "sessions"), /\.jsonl$/)
      .flatMap((file) => open(file) ?? [])
      .filter(({ cwd }) => checkouts.rootOf(cwd)),
});
