// The calls and commits that the rules have seen, for `rules replay` and to tell whose a change was.

import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import type { ToolAction, ToolUse } from "../../core/operation/events.ts";
import type { Project } from "../../core/project/project.ts";
import { findCredentials, redact } from "../../core/secrets/credentials.ts";
import { secretKind } from "../../core/secrets/files.ts";
import { fs } from "../../core/shell/disk.ts";
import type { Change } from "../../core/worktree/change.ts";
import type { Breach } from "./model.ts";
import { rulesDir, trailsDir } from "./places.ts";

const FILE_LIMIT = 8 * 1024 * 1024;
const TEXT_LIMIT = 64 * 1024;
const CHANGE_LIMIT = 200;

export interface RecordedChange extends Pick<Change, "path" | "existed" | "exists"> {
  /** The text afterwards, and what stood before in place of `length` characters from `at`. */
  text?: { after: string; at: number; length: number; was: string };
}

export interface Row {
  at: number;
  actor: string;
  agent: string;
  root: string;
  /** A call has a row from before it and one from after. */
  id?: string;
  tool?: string;
  cwd?: string;
  action?: ToolAction;
  message?: string;
  changes?: RecordedChange[];
  fired?: string[];
  /** Set once a call that could write files has ended. */
  ended?: true;
}

interface Caller {
  project: Project;
  actor: string;
  agent?: string;
}

export const historyPath = (project: Project): string => `${rulesDir(project)}/history.jsonl`;

/** A text that holds a credential is left out whole, since a redacted one would be judged differently. */
function textOf(change: Change): RecordedChange["text"] {
  if (change.known || !change.exists || secretKind(`/${change.path}`, "/", false)) return undefined;
  const after = change.after();
  const before = after === undefined || after.length > TEXT_LIMIT ? undefined : (change.before() ?? "");
  if (after === undefined || before === undefined || before.length > TEXT_LIMIT) return undefined;
  const shortest = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  const STRIDE = 256;
  while (at + STRIDE <= shortest && before.startsWith(after.slice(at, at + STRIDE), at)) at += STRIDE;
  while (
    at + tail + STRIDE <= shortest &&
    before.endsWith(after.slice(-tail - STRIDE, after.length - tail), before.length - tail)
  )
    tail += STRIDE;
  const was = before.slice(at, before.length - tail);
  const around = before.slice(Math.max(0, at - STRIDE), before.length - tail + STRIDE);
  return findCredentials(`${after}\n${around}`).next().done
    ? { after, at, length: after.length - at - tail, was }
    : undefined;
}

export function recorded(changes: Change[], withText: (change: Change) => boolean): RecordedChange[] {
  return changes.slice(0, CHANGE_LIMIT).map((change) => {
    const { path, existed, exists } = change;
    try {
      return { path, existed, exists, text: withText(change) ? textOf(change) : undefined };
    } catch {
      return { path, existed, exists };
    }
  });
}

export const namesOf = (breaches: Breach[]): string[] => [...new Set(breaches.map(({ rule }) => rule.name))];

/** Never throws: a log that cannot be written must not cost a verdict. */
export function record({ project, actor, agent = "main" }: Caller, fields: Partial<Row>): void {
  if (process.env.RUTTER_TRIAL === "1") return;
  const path = historyPath(project);
  try {
    const size = sizeOf(path);
    if (size > FILE_LIMIT) fs().renameSync(path, `${path}.1`);
    if (size === 0) fs().mkdirSync(rulesDir(project), { recursive: true, mode: 0o700 });
    const row: Row = { at: Date.now(), actor, agent, root: project.root, ...fields };
    fs().appendFileSync(path, `${JSON.stringify(row)}\n`, { mode: 0o600 });
  } catch {
    // The state is read-only, or the disk is full.
  }
}

/** What is written into a secrets file is secret, whatever it looks like. */
function loggable(action: ToolAction | undefined): ToolAction | undefined {
  if (action?.kind === "write") return { kind: "write", path: action.path };
  if (action?.kind === "fetch") return { kind: "fetch", url: redact(action.url) };
  if (action?.kind !== "shell") return action?.kind === "read" ? action : undefined;
  const { command } = action;
  const mayWrite = [">", "tee ", "sed ", "perl ", "python", "node "].some((sign) => command.includes(sign));
  const isWithheld =
    command.length > TEXT_LIMIT ||
    (mayWrite && command.split(/[\s"'<>|;&()=]+/).some((word) => word && secretKind(`/${word}`, "/", false)));
  return isWithheld ? undefined : { kind: "shell", command: redact(command) };
}

export function recordCall(
  caller: Caller,
  { callId, tool, cwd }: ToolUse,
  action: ToolAction | undefined,
  more?: Partial<Row>,
): void {
  record(caller, { id: callId, tool, cwd, action: loggable(action), ...more });
}

/** Newest first, back to a time. A line that a full disk cut short is passed over. */
export function* rowsSince(project: Project, since: number): Generator<Row> {
  for (const path of [historyPath(project), `${historyPath(project)}.1`]) {
    const bytes = sizeOf(path) > 0 ? fs().readFileSync(path) : Buffer.of();
    for (let end = bytes.length - 1; end > 0; ) {
      const start = bytes.lastIndexOf(10, end - 1);
      const [row] = Bun.JSONL.parseChunk(bytes.subarray(start + 1, end + 1)).values as Row[];
      end = start;
      if (typeof row?.at !== "number") continue;
      if (row.at < since) return;
      yield row;
    }
  }
}

const QUIET_LIMIT = 128 * 1024;

/**
 * For a command that took the hook's shortcut. Appending would load node:fs, which costs a fifth of the whole hook, so
 * the actor's latest are written anew. Of two calls that end at once, one may be left out.
 */
export async function recordQuiet(
  { project, actor, agent = "main" }: Caller,
  { callId, tool, cwd }: ToolUse,
  action: ToolAction | undefined,
): Promise<void> {
  const path = `${trailsDir(project)}/${shortHash(actor)}.quiet`;
  const row: Row = {
    at: Date.now(),
    actor,
    agent,
    root: project.root,
    id: callId,
    tool,
    cwd,
    action: loggable(action),
  };
  const earlier = sizeOf(path) > 0 ? await Bun.file(path).text() : "";
  const kept = earlier.length > QUIET_LIMIT ? earlier.slice(earlier.indexOf("\n", QUIET_LIMIT / 2) + 1) : earlier;
  if (process.env.RUTTER_TRIAL !== "1") await Bun.write(path, `${kept}${JSON.stringify(row)}\n`).catch(() => {});
}

/** Oldest first. */
export function allRows(project: Project): Row[] {
  const files =
    sizeOf(trailsDir(project)) > 0
      ? [...new Bun.Glob("*.quiet").scanSync({ cwd: trailsDir(project), absolute: true })]
      : [];
  const quiet = files.flatMap((path) => Bun.JSONL.parseChunk(fs().readFileSync(path)).values as Row[]);
  return [...[...rowsSince(project, 0)].reverse(), ...quiet].sort((a, b) => a.at - b.at);
}
