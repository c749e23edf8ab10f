// What is kept from before a call until it ends. It is on disk, so that any process can see the call through.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { namesIn, writeAtomically } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { redactedData } from "../secrets/redaction.ts";
import { kindOf, statOf } from "../shell/disk.ts";
import { isWithin } from "../shell/paths.ts";
import type { Mark } from "../worktree/mark.ts";
import type { Facts } from "./facts.ts";
import type { WatchRequest } from "./marking.ts";

export interface OpenCall {
  actor: string;
  root: string;
  mark: Mark;
  /** Files and folders that it names as written or deleted. */
  named: string[];
  /** Any other file that changes meanwhile is someone else's doing. */
  changesOnlyNamed?: boolean;
  /** Whether git would place files, and whether anything else in the call could. */
  git?: "alone" | "among others";
  reflogAt: number;
  inBackground: boolean;
  mayEndUnseen?: boolean;
  /** Marked anew at a turn's end, for work that outlives it. */
  isCarried?: boolean;
  /** By feature. */
  requests: Record<string, WatchRequest>;
  /** What the agent must be told of a change that was being made for it, should that process die. */
  untold?: string;
}

export interface StoredCall extends OpenCall {
  key: string;
  /** When the mark was complete, by the clock that stamps files. */
  since: number;
}

export const isNamed = ({ named }: OpenCall, path: string): boolean => named.some((one) => isWithin(path, one));

export const CALLS_FOLDER = "calls";

const pathOf = ({ stateDir }: Project, key: string): string => `${stateDir}/${CALLS_FOLDER}/${key}`;

/** The part of a key that is the same for every install's hook. */
export const callIdIn = (key: string): string => key.slice(key.indexOf("-") + 1);

/** What comes from the call is redacted. The rest tells of a person's own files, and stays exact. */
function storedForm(call: OpenCall): string {
  const notes = Object.values(call.requests).map(({ note }) => note);
  const [named, untold, safe] = redactedData([call.named, call.untold, notes] as const);
  const requests = Object.entries(call.requests).map(([by, request], at) => [
    by,
    { ...request, note: safe[at] ?? undefined },
  ]);
  return JSON.stringify({ ...call, named, untold: untold ?? undefined, requests: Object.fromEntries(requests) });
}

export function saveCall(project: Project, key: string, call: OpenCall): void {
  if (!kindOf(pathOf(project, ""))) mkdirSync(pathOf(project, ""), { mode: 0o700, recursive: true });
  writeFileSync(pathOf(project, key), storedForm(call), { mode: 0o600 });
}

export function dropCall(project: Project, key: string): void {
  if (kindOf(pathOf(project, key))) rmSync(pathOf(project, key), { force: true });
}

function storedCall(project: Project, key: string): StoredCall[] {
  const stats = statOf(pathOf(project, key));
  try {
    return stats ? [{ since: stats.mtimeMs, ...JSON.parse(readFileSync(pathOf(project, key), "utf8")), key }] : [];
  } catch {
    // Its writer was killed, or it has just ended.
    return [];
  }
}

/** It keeps its time. */
export function amendCall(project: Project, key: string, fields: Partial<OpenCall>): void {
  for (const call of storedCall(project, key))
    writeAtomically(pathOf(project, key), storedForm({ ...call, ...fields }), 0o600, false);
}

export const openCalls = (project: Project): StoredCall[] =>
  namesIn(pathOf(project, "")).flatMap((key) => storedCall(project, key));

export function openCallsEndedBy(facts: Pick<Facts, "event" | "context" | "callKey">): StoredCall[] {
  const { event, context } = facts;
  if (event.kind.endsWith("-end"))
    return openCalls(context.project).filter(({ key }) => key.startsWith(facts.callKey()));
  return "call" in event && event.kind !== "before-tool" ? storedCall(context.project, facts.callKey()) : [];
}
