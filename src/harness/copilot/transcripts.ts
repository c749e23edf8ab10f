// Copilot CLI keeps a folder for each session, with a line for each event. Its subagents' events are in the same file.

import { join, resolve } from "node:path";
import type { Step, Transcript } from "../../core/call/transcript.ts";
import { entriesIn } from "../../core/shell/disk.ts";
import type { TranscriptReader } from "../harness.ts";
import { type Fields, isTyped, textIn } from "../payload.ts";
import {
  linesOf,
  listIn,
  OpenCalls,
  objectIn,
  recordIn,
  type TranscriptFile,
  timeIn,
  transcriptFile,
} from "../transcript-file.ts";
import { endingOf } from "./hooks.ts";

type Origin = Pick<Step, "id" | "at" | "branch" | "subagent">;

/** Most lines tell of hooks and of the model's use, and need not be parsed. */
const WANTED = /"(?:(?:user|assistant)\.message|tool\.execution_\w+|session\.context_changed)"/;

function* stepsOfCall(
  { toolName, arguments: given }: Fields,
  ended: Fields,
  origin: Origin,
  cwd: string,
): Generator<Step> {
  const { command, path } = objectIn(given);
  if (toolName === "bash" && typeof command === "string") {
    // The shorter text has the hooks' own words after it.
    const { detailedContent, content } = objectIn(ended.result);
    const { output, exitCode } = endingOf(textIn(detailedContent ?? content));
    yield { ...origin, kind: "shell", command, cwd, output, exitCode };
    return;
  }
  // Older versions list no edits.
  const edits = listIn(ended.fileEdits ?? (toolName === "create" || toolName === "edit" ? [{ path }] : []));
  for (const [at, edit] of edits.entries())
    if (textIn(edit.path))
      yield {
        ...origin,
        id: at > 0 ? `${origin.id}:${at}` : origin.id,
        kind: "edit",
        path: resolve(cwd, textIn(edit.path)),
      };
}

function* stepsOf(file: TranscriptFile, began: Fields, fromByte?: number): Generator<Step> {
  const calls = new OpenCalls<Fields>();
  let place = began;
  for (const { line, isNew } of linesOf(file, fromByte)) {
    if (!WANTED.test(line.toString("latin1", 0, 80))) continue;
    const record = recordIn(line);
    const data = objectIn(record.data);
    const [text, callId] = [textIn(data.content), textIn(data.toolCallId)];
    const origin = {
      id: callId || textIn(record.id),
      at: timeIn(record, file.modifiedAt),
      branch: textIn(place.branch) || undefined,
      subagent: textIn(record.agentId) || undefined,
    };
    if (record.type === "session.context_changed" && textIn(data.cwd)) place = data;
    if (record.type === "tool.execution_start") calls.set(callId, data);
    const call = record.type === "tool.execution_complete" && calls.take(callId);
    if (!isNew) continue;
    if (call && data.success === true) yield* stepsOfCall(call, data, origin, textIn(place.cwd));
    if (text.trim() && record.type === "assistant.message") yield { ...origin, kind: "reply", text };
    if (text.trim() && record.type === "user.message") {
      const isOwn = origin.subagent || (data.source ?? "user") !== "user";
      yield { ...origin, kind: "prompt", text, typedByPerson: !isOwn && isTyped(text) };
    }
  }
}

function open(path: string): Transcript | undefined {
  const file = transcriptFile(path);
  const [first] = file ? linesOf(file).map(({ line }) => recordIn(line)) : [];
  const { sessionId, context } = objectIn(first?.data);
  const [session, began] = [textIn(sessionId), objectIn(context)];
  const cwd = textIn(began.cwd);
  if (!file || !session || !cwd) return undefined;
  return { harness: "copilot", session, cwd, ...file, steps: (fromByte) => stepsOf(file, began, fromByte) };
}

export const transcriptsIn = (usersFolder: string): TranscriptReader => ({
  open,
  find(checkouts) {
    const sessions = join(usersFolder, "session-state");
    return entriesIn(sessions)
      .flatMap(({ name }) => open(join(sessions, name, "events.jsonl")) ?? [])
      .filter(({ cwd }) => checkouts.rootOf(cwd));
  },
});
