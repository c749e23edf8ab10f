// What the hook around every tool call must know: who holds what, and for whom mail waits.

import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";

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
  /** The worktree that each agent at work last claimed, or ran a command in. */
  places: Map<string, string>;
  hasLoops: boolean;
}

export interface Worker {
  actor: string;
  agent?: string;
  /** The worktree that it is in. */
  root: string;
}

export const tasksDir = ({ stateDir }: Project): string => `${stateDir}/tasks`;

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

export interface Holdings {
  worker: Worker;
  live: Lease[];
  held: Lease[];
  /** A lease is to be renewed or has run out, or a message waits. */
  needsStore: boolean;
}

export function holdingsOf(board: Board, { actor, agent, project: { root, mainRoot } }: Context): Holdings {
  const worker = { actor, agent, root };
  const live = liveLeases(board);
  const own = heldBy(worker, live);
  // A subagent that its harness has given a worktree works there, under its parent's scope.
  const isApart = root !== mainRoot && live.every(({ workspace }) => workspace !== root);
  const held = own.flatMap((lease) =>
    isApart && lease.actor !== actor ? [{ ...lease, workspace: root }, lease] : lease,
  );
  const isBack = (lease: Lease): boolean =>
    lease.has_ended > 0 && (lease.actor === actor || !lease.actor.startsWith(`${actor}:`));
  const needsStore =
    hasMail(worker, board, held) || heldBy(worker, board.leases).some((lease) => isDue(lease) || isBack(lease));
  return { worker, live, held, needsStore };
}

const hasMail = (worker: Worker, board: Board, held: Lease[]): boolean =>
  board.mail.length > 0 && addressesOf(worker, held).some((address) => board.mail.includes(address));
