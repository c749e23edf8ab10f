// Takes in the steps of past sessions.

import { join } from "node:path";
import { shortHash } from "../../../core/base/short-hash.ts";
import { startOf } from "../../../core/base/words.ts";
import type { Step, Transcript } from "../../../core/call/transcript.ts";
import type { Context } from "../../../core/operation/context.ts";
import { Checkouts } from "../../../core/project/checkouts.ts";
import { pathIn } from "../../../core/project/project.ts";
import { packed } from "../../../core/retrieval/passages.ts";
import { clipped } from "../../../core/retrieval/query.ts";
import { kindOf } from "../../../core/shell/disk.ts";
import type { Cleaner } from "./cleaner.ts";
import { excerptOf } from "./excerpt.ts";
import type { Entry, HistoryStore } from "./store.ts";
import type { Unread } from "./unread.ts";

const LITTLE_BYTES = 8e6;
const BATCH_BYTES = 32e6;
const LONGEST_MESSAGE = 40_000;
const LONGEST_COMMAND = 2000;
/** Its output repeats the history, and its words are the very ones that will be sought again. */
const LOOKS_BACK = /\brutter\b.*\b(?:knowledge (?:search|show)|preflight)\b/;

type Read = Pick<Transcript, "bytes" | "modifiedAt">;

const noteName = ({ file }: Transcript): string => `read ${shortHash(file)}`;

/** From the root of its worktree. A session's folder that is gone was a worktree, or the project before it moved. */
function pathOf(path: string, { cwd }: Transcript, checkouts: Checkouts): string | undefined {
  const own = kindOf(cwd) ? undefined : pathIn(cwd, path);
  if (own && kindOf(join(checkouts.roots[0] as string, own))) return own;
  const root = checkouts.rootOf(path);
  return root ? pathIn(root, path) : own;
}

function contentOf(step: Step, cleaner: Cleaner): Pick<Entry, "role" | "text"> {
  if (step.kind === "edit") return { role: "edit", text: "" };
  if (step.kind !== "shell") return { role: step.kind, text: clipped(cleaner.text(step.text).trim(), LONGEST_MESSAGE) };
  const command = startOf(cleaner.text(step.command), LONGEST_COMMAND);
  const output = excerptOf(cleaner.text(step.output), Boolean(step.exitCode));
  const lines = [`$ ${command}`, output, step.exitCode && `(exit ${step.exitCode})`];
  return { role: "command", text: lines.filter(Boolean).join("\n") };
}

const isWanted = (step: Step): boolean =>
  step.kind === "prompt" ? step.typedByPerson : step.kind !== "shell" || !LOOKS_BACK.test(step.command);

/** A resumed session repeats its parent's steps. An id alone may be a mere count. */
const keyOf = (step: Step): string =>
  shortHash(
    step.id,
    step.kind === "shell" ? step.command + step.exitCode : step.kind === "edit" ? step.path : step.text,
  );

function read(store: HistoryStore, transcript: Transcript, from: number, checkouts: Checkouts, cleaner: Cleaner): void {
  const { harness, session, bytes, modifiedAt } = transcript;
  cleaner.beginSession();
  for (const step of transcript.steps(from)) {
    const key = isWanted(step) && keyOf(step);
    if (!key || store.has(key)) continue;
    const path = step.kind === "edit" && pathOf(step.path, transcript, checkouts);
    if (path === undefined) continue;
    const origin = {
      key,
      thread: cleaner.name(session),
      at: step.at,
      branch: step.branch ? cleaner.name(step.branch) : null,
      agent: step.subagent ? `${harness} subagent` : harness,
    };
    store.add({ ...origin, ...contentOf(step, cleaner) }, path ? [cleaner.name(path)] : []);
  }
  store.setNote(noteName(transcript), { bytes, modifiedAt } satisfies Read);
}

export async function unreadSessions(context: Context, store: HistoryStore, isFull: boolean): Promise<Unread> {
  const checkouts = new Checkouts(context.project);
  const unread = (await context.transcripts()).flatMap((transcript) => {
    const before = isFull ? undefined : store.note<Read>(noteName(transcript));
    if (before?.bytes === transcript.bytes && before.modifiedAt === transcript.modifiedAt) return [];
    // One that has not grown was written afresh.
    const from = before && before.bytes < transcript.bytes ? before.bytes : 0;
    return { transcript, from, bytes: transcript.bytes - from };
  });
  return {
    count: unread.length,
    isLittle: unread.reduce((sum, { bytes }) => sum + bytes, 0) <= LITTLE_BYTES,
    batches: packed(unread, ({ bytes }) => bytes, BATCH_BYTES).map((batch) => (cleaner) => {
      for (const { transcript, from } of batch) read(store, transcript, from, checkouts, cleaner);
    }),
  };
}
