// What the hook around every tool call must know, in one small file, so that it need not open the store.

import { sizeOf } from "../../core/base/stat.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Project } from "../../core/project/project.ts";
import { fs } from "../../core/shell/disk.ts";

export interface Lease {
  id: string;
  /** The name that it goes by. */
  owner: string;
  actor: string;
  workspace: string;
  /** The workspace is a linked worktree. */
  isolated: number;
  /** Whoever works in the workspace holds it: a person claimed it for them, or its agent has ended. */
  is_open: number;
  /** When its agent ended, or 0. */
  has_ended: number;
  globs: string[];
  expires_at: number;
  lease_ms: number;
}

export interface Board {
  leases: Lease[];
  /** The addresses that have a message waiting. */
  mail: string[];
  hasLoops: boolean;
}

export interface Worker {
  actor: string;
  agent?: string;
  /** The worktree that it is in. */
  root: string;
}

export const tasksDir = ({ stateDir }: Project): string => `${stateDir}/tasks`;
export const boardPath = (project: Project): string => `${tasksDir(project)}/board.json`;

/** Undefined when there is no claim, waiting message or loop. */
export async function readBoard(project: Project): Promise<Board | undefined> {
  if (sizeOf(boardPath(project)) === 0) return undefined;
  return JSON.parse(fs().readFileSync(boardPath(project), "utf8") || "null") ?? undefined;
}

/** Its own; failing those, the ones open to its worktree; failing those, a subagent has its parent's. */
export function heldBy<Held extends Lease>({ actor, root }: Worker, leases: Held[]): Held[] {
  const ofParent = leases.filter((lease) => lease.actor === sessionOf(actor));
  const choices = [
    leases.filter((lease) => lease.actor === actor),
    leases.filter((lease) => lease.is_open && lease.workspace === root),
    ofParent.filter((lease) => lease.workspace === root),
    ofParent,
  ];
  return choices.find((held) => held.length > 0) ?? [];
}

export const liveLeases = ({ leases }: Board): Lease[] => leases.filter(({ expires_at }) => expires_at > Date.now());

/** Renewing is a durable write, so it waits until a tenth of the lease has gone. */
export const isDue = ({ expires_at, lease_ms }: Lease): boolean => expires_at - Date.now() < 0.9 * lease_ms;

export function addressesOf({ actor, agent }: Worker, held: Lease[]): string[] {
  const isMain = actor === sessionOf(actor);
  // A helper that only works under its parent's task must not take its parent's mail.
  const own = held.filter((lease) => lease.actor === actor || (isMain && lease.is_open));
  return [
    `agent:${actor}`,
    `agent:${actor.split(":").at(-1)}`,
    ...(agent || isMain ? [`agent:${agent ?? "main"}`] : []),
    ...(isMain ? [`session:${actor}`, `session:${actor.split(":").at(-1)}`] : []),
    ...own.flatMap(({ id, owner }) => [`task:${id}`, `agent:${owner}`]),
  ];
}

export const hasMail = (worker: Worker, board: Board, held: Lease[]): boolean =>
  board.mail.length > 0 && addressesOf(worker, held).some((address) => board.mail.includes(address));
