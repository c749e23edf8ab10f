// Gemini CLI keeps a folder for each place that it was started in. A session is one document in older versions, and in
// newer ones a line for each state of each message.

import { readFileSync } from "node:fs";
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
  LONGEST_RECORD,
  linesOf,
  listIn,
  objectIn,
  recordIn,
  type TranscriptFile,
  timeIn,
  transcriptFile,
  wordsIn,
} from "../transcript-file.ts";
import { endingOf } from "./hooks.ts";

type Origin = Pick<Step, "id" | "at" | "subagent">;

const HARNESS_TEXT = /^\s*(?:<session_context>|System: )/;
/** What a hook adds stands in the same message as the person's words, with its angle brackets escaped. */
const HOOKS_TEXT = /\s*<hook_context>[^<]*<\/hook_context>\s*/g;
const OLDER_RESULT = /^Command: [\s\S]*?\nOutput: ([\s\S]*)\nError: .*\nExit Code: (\d+)?/;

/** Empty for a file that is gone, closed to us or too long. */
function wholeText(path: string): string {
  try {
    return (transcriptFile(path)?.bytes ?? Infinity) > LONGEST_RECORD ? "" : readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function stepOfCall({ name, args, status, result }: Fields, origin: Origin, cwd: string): Step | undefined {
  const { command, dir_path, directory, file_path, is_background } = objectIn(args);
  if ((name === "write_file" || name === "replace") && status === "success" && textIn(file_path))
    return { ...origin, kind: "edit", path: resolve(cwd, textIn(file_path)) };
  const text = textIn(objectIn(objectIn(listIn(result)[0]?.functionResponse).response).output);
  if (name !== "run_shell_command" || typeof command !== "string" || status === "cancelled" || !text) return undefined;
  const [isOlder, printed = "", code] = OLDER_RESULT.exec(text) ?? [];
  const { output, exitCode } = isOlder
    ? { output: printed, exitCode: code ? Number(code) : undefined }
    : endingOf(text);
  return {
    ...origin,
    kind: "shell",
    command,
    cwd: resolve(cwd, textIn(dir_path ?? directory)),
    output: output === "(empty)" ? "" : output,
    exitCode: is_background ? undefined : exitCode,
  };
}

function* stepsIn(message: Fields, cwd: string, at: number, subagent: string | undefined): Generator<Step> {
  const text = wordsIn(message.content).replace(HOOKS_TEXT, "");
  const origin = { id: textIn(message.id) || shortHash(String(at), text), at, subagent };
  if (text.trim() && message.type === "gemini") yield { ...origin, kind: "reply", text };
  if (text.trim() && message.type === "user")
    yield { ...origin, kind: "prompt", text, typedByPerson: !subagent && !HARNESS_TEXT.test(text) && isTyped(text) };
  for (const [index, call] of listIn(message.toolCalls).entries()) {
    const step = stepOfCall(call, { ...origin, id: textIn(call.id) || `${origin.id}:${index}` }, cwd);
    if (step) yield step;
  }
}

function* recordsOf(file: TranscriptFile, fromByte?: number): Generator<{ record: Fields; isNew: boolean }> {
  if (file.file.endsWith(".json")) yield { record: recordIn(wholeText(file.file)), isNew: true };
  else for (const { line, isNew } of linesOf(file, fromByte)) yield { record: recordIn(line), isNew };
}

function* stepsOf(file: TranscriptFile, cwd: string, subagent?: string, fromByte?: number): Generator<Step> {
  const told = new Set<string>();
  for (const { record, isNew } of recordsOf(file, fromByte)) {
    for (const message of [record, ...listIn(record.messages ?? objectIn(record.$set).messages)]) {
      for (const step of stepsIn(message, cwd, timeIn(message, file.modifiedAt), subagent)) {
        if (isNew && !told.has(step.id)) yield step;
        told.add(step.id);
      }
    }
  }
}

/** The file does not say where its session began. */
function open(path: string, cwd = "/"): Transcript | undefined {
  const file = transcriptFile(path);
  if (!file) return undefined;
  // The first few lines of a document, or the first of a log, so that neither is parsed whole.
  const head = [
    ...linesOf(file)
      .map(({ line }) => line.toString("utf8", 0, 1024))
      .take(path.endsWith(".json") ? 8 : 1),
  ].join();
  const own = /"sessionId": ?"([^"]+)"/.exec(head)?.[1];
  if (!own) return undefined;
  const subagent = /"kind": ?"subagent"/.test(head) ? own : undefined;
  const parent = basename(join(path, ".."));
  const session = subagent && parent !== "chats" ? parent : own;
  return { harness: "gemini-cli", session, cwd, ...file, steps: (fromByte) => stepsOf(file, cwd, subagent, fromByte) };
}

export const transcripts: TranscriptReader = {
  open,
  find(checkouts) {
    const home = join(variables().GEMINI_CLI_HOME || homeDir(), ".gemini");
    const named = Object.entries(objectIn(recordIn(wholeText(join(home, "projects.json"))).projects));
    const places = new Map([
      // Older versions name a folder by this digest.
      ...checkouts.roots.map((root) => [Bun.SHA256.hash(root, "hex"), root] as const),
      ...named.map(([cwd, name]) => [textIn(name), cwd] as const),
    ]);
    return entriesIn(join(home, "tmp")).flatMap(({ name }) => {
      const folder = join(home, "tmp", name);
      const cwd = wholeText(join(folder, ".project_root")).trim() || places.get(name);
      if (!cwd || !checkouts.rootOf(cwd)) return [];
      return filesUnder(join(folder, "chats"), /\.jsonl?$/).flatMap((file) => open(file, cwd) ?? []);
    });
  },
};
