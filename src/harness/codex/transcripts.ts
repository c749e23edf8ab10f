// Codex keeps all projects' sessions together, by date. The first record of each says where it began.

import { basename, join, resolve } from "node:path";
import { variables } from "../../core/base/environment.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Step, Transcript } from "../../core/call/transcript.ts";
import type { TranscriptReader } from "../harness.ts";
import { readPatch } from "../patch.ts";
import { type Fields, isTyped, pathsOf, textIn } from "../payload.ts";
import {
  filesUnder,
  linesOf,
  OpenCalls,
  objectIn,
  recordIn,
  type TranscriptFile,
  timeIn,
  transcriptFile,
  wordsIn,
} from "../transcript-file.ts";

type Shell = Extract<Step, { kind: "shell" }>;
type Origin = Pick<Step, "id" | "at" | "branch" | "subagent">;
type Start = Pick<Step, "branch" | "subagent"> & { cwd: string };

const SHELLS = new Set(["exec_command", "shell_command", "shell", "local_shell"]);
const HARNESS_TEXT = /^\s*(?:<[a-z]+(?:[_ ][a-z]+)+>|<skill>|# AGENTS\.md instructions)/;
const LONGEST_OUTPUT = 1024 * 1024;

/** Older versions give a shell and its arguments. */
function commandIn(given: unknown): string {
  if (!Array.isArray(given)) return textIn(given);
  const words = given.map(textIn);
  return words.length === 3 && /^-l?c$/.test(words[1] as string) ? (words[2] as string) : words.join(" ");
}

function folderIn(given: unknown, cwd: string): string {
  const named = textIn(given);
  try {
    return named.startsWith("file://") ? Bun.fileURLToPath(named) : resolve(cwd, named);
  } catch {
    return cwd;
  }
}

/** Undefined for a call that was refused, or never began. `process` names one that is still running. */
function resultIn(text: string): { output: string; exitCode?: number; process?: string } | undefined {
  if (text.startsWith("{")) {
    const { output, metadata } = recordIn(text);
    const { exit_code } = objectIn(metadata);
    return typeof exit_code === "number" ? { output: textIn(output), exitCode: exit_code } : undefined;
  }
  const start = /^Output:\n?/m.exec(text);
  const heading = text.slice(0, start?.index ?? 0);
  const [, code, process] =
    /^(?:(?:Exit code:|Process exited with code) (-?\d+)|Process running with session ID (\d+))/m.exec(heading) ?? [];
  if (!start || !(code || process)) return undefined;
  return { output: text.slice(start.index + start[0].length), exitCode: code ? Number(code) : undefined, process };
}

/** A call's end may be told twice, as the model's item and as an event, and the first telling counts. */
class Session {
  private readonly shells = new OpenCalls<Shell>();
  private readonly patches = new OpenCalls<Step[]>();
  /** The call that began each running process, by the process's id and by each later call that waits for it. */
  private readonly begunBy = new OpenCalls<string>();
  private readonly told = new OpenCalls<true>();
  private cwd: string;

  constructor(
    private readonly start: Start,
    private readonly modifiedAt: number,
  ) {
    this.cwd = start.cwd;
  }

  stepsIn(record: Fields): Step[] {
    const payload = objectIn(record.payload);
    const item = payload.type === "item_completed" ? objectIn(payload.item) : payload;
    const { branch, subagent } = this.start;
    const origin = { id: textIn(item.call_id ?? item.id), at: timeIn(record, this.modifiedAt), branch, subagent };
    if (record.type === "turn_context") this.cwd = textIn(payload.cwd) || this.cwd;
    switch (item.type) {
      case "message":
        return this.said(item.role, wordsIn(item.content), origin);
      case "Plan":
        return this.said("assistant", textIn(item.text), origin);
      case "function_call":
      case "custom_tool_call":
        this.begin(item, origin);
        return [];
      case "function_call_output":
      case "custom_tool_call_output":
        return this.end(origin.id, wordsIn(item.output));
      case "exec_command_end":
      case "CommandExecution":
        return this.executed(item, origin);
      case "FileChange":
        if (item.status !== "completed") return [];
        return this.once(origin.id, this.edits(Object.keys(objectIn(item.changes)), origin));
      default:
        return [];
    }
  }

  /** Commands that began, and whose end was not seen. */
  running(): Shell[] {
    return [...new Set(this.begunBy.values())].flatMap((id) => this.shells.get(id) ?? []);
  }

  private said(role: unknown, text: string, given: Origin): Step[] {
    if (!text.trim()) return [];
    const origin = { ...given, id: given.id || shortHash(String(given.at), text) };
    if (role === "assistant") return [{ ...origin, kind: "reply", text }];
    const typedByPerson = !origin.subagent && !HARNESS_TEXT.test(text) && isTyped(text);
    return role === "user" ? [{ ...origin, kind: "prompt", text, typedByPerson }] : [];
  }

  private edits(paths: string[], origin: Origin): Step[] {
    return [...new Set(paths.map((path) => resolve(this.cwd, path)))]
      .sort()
      .map((path, index) => ({ ...origin, id: `${origin.id}:${index}`, kind: "edit", path }));
  }

  private begin({ name, arguments: given, input }: Fields, origin: Origin): void {
    const values = recordIn(textIn(given));
    const command = SHELLS.has(textIn(name)) && commandIn(values.cmd ?? values.command);
    if (command) {
      const cwd = folderIn(values.workdir, this.cwd);
      this.shells.set(origin.id, { ...origin, kind: "shell", command, cwd, output: "", exitCode: undefined });
    } else if (name === "apply_patch") {
      this.patches.set(origin.id, this.edits(pathsOf(readPatch(textIn(input ?? values.input))), origin));
    } else if (name === "write_stdin" && typeof values.session_id !== "object") {
      const first = this.begunBy.get(String(values.session_id));
      if (first) this.begunBy.set(origin.id, first);
    }
  }

  private end(id: string, text: string): Step[] {
    const edits = this.patches.take(id);
    if (edits) return text.includes("Success.") ? this.once(id, edits) : [];
    const first = this.begunBy.take(id) ?? id;
    const shell = this.shells.get(first);
    const result = shell && resultIn(text);
    if (!shell || !result) return [];
    shell.output = (shell.output + result.output).slice(-LONGEST_OUTPUT);
    if (!result.process) return this.once(first, [{ ...shell, exitCode: result.exitCode }]);
    this.begunBy.set(result.process, first);
    return [];
  }

  private executed(item: Fields, origin: Origin): Step[] {
    if (item.status === "declined" || item.source === "unified_exec_interaction") return [];
    const [output, { exit_code }] = [textIn(item.aggregated_output), item];
    const begun = this.shells.get(origin.id) ?? {
      ...origin,
      command: commandIn(item.command),
      cwd: folderIn(item.cwd, this.cwd),
    };
    const exitCode = typeof exit_code === "number" ? exit_code : undefined;
    return begun.command ? this.once(origin.id, [{ ...begun, kind: "shell", output, exitCode }]) : [];
  }

  private once(id: string, steps: Step[]): Step[] {
    this.shells.delete(id);
    if (this.told.has(id)) return [];
    this.told.set(id, true);
    return steps;
  }
}

function* stepsOf(file: TranscriptFile, start: Start, fromByte?: number): Generator<Step> {
  const session = new Session(start, file.modifiedAt);
  let earlier: Shell[] | undefined;
  for (const { line, isNew } of linesOf(file, fromByte)) {
    if (isNew) earlier ??= session.running();
    const steps = session.stepsIn(recordIn(line));
    if (isNew) yield* steps;
  }
  yield* session.running().filter((shell) => earlier?.includes(shell) === false);
}

function open(path: string): Transcript | undefined {
  const file = transcriptFile(path);
  const [first] = file ? linesOf(file).map(({ line }) => recordIn(line)) : [];
  const { id, session_id, cwd, git, source } = objectIn(first?.payload);
  if (!file || first?.type !== "session_meta" || typeof cwd !== "string") return undefined;
  const own = textIn(id) || basename(path, ".jsonl");
  const start = {
    cwd,
    branch: textIn(objectIn(git).branch) || undefined,
    subagent: objectIn(source).subagent ? own : undefined,
  };
  const session = (start.subagent && textIn(session_id)) || own;
  return { harness: "codex", session, cwd, ...file, steps: (fromByte) => stepsOf(file, start, fromByte) };
}

export const transcripts: TranscriptReader = {
  open,
  find(checkouts) {
    const home = variables().CODEX_HOME || join(homeDir(), ".codex");
    return ["sessions", "archived_sessions"]
      .flatMap((folder) => filesUnder(join(home, folder), /\.jsonl$/))
      .flatMap((file) => open(file) ?? [])
      .filter(({ cwd }) => checkouts.rootOf(cwd));
  },
};
