// An agent is who its harness says. Only from a terminal does a name that is given stand for someone.
import { Failure } from "../../core/base/failure.ts";
import { sessionOf, TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { heldBy, type Worker } from "./board.ts";
import type { Task } from "./store.ts";

export interface Caller extends Worker {
  name: string;
  isPerson: boolean;
}

export const isTerminal = (actor: string): boolean => actor.split(":")[0] === TERMINAL_ACTOR;

export function callerOf({ actor, agent, project, isUnsure }: Context, name?: string): Caller {
  if (isUnsure)
    throw new Failure(
      "unsure_caller",
      "Several subagents are running this same command. Use Rutter's MCP tool for it.",
    );
  const isPerson = actor === TERMINAL_ACTOR;
  const brief = `${agent && agent !== "main" ? agent : actor.split(":")[0]}-${actor.split(":").at(-1)?.slice(0, 8)}`;
  return {
    actor: isPerson && name ? `${actor}:${name}` : actor,
    agent,
    root: project.root,
    name: name ?? (isPerson ? actor : brief),
    isPerson,
  };
}

/** A person holds what is open to their worktree, unless they speak under another owner's name. */
export const holds = (caller: Caller, task: Task): boolean =>
  isTerminal(caller.actor) && caller.actor !== TERMINAL_ACTOR
    ? caller.actor === task.actor
    : heldBy(caller, [task]).length > 0 && (task.actor !== sessionOf(caller.actor) || task.actor === caller.actor);

/** Whether a caller may alter or end a task that it need not hold. */
export const oversees = (caller: Caller, task: Task): boolean =>
  caller.actor === TERMINAL_ACTOR ||
  holds(caller, task) ||
  caller.actor === task.creator ||
  caller.actor === sessionOf(task.actor);

export function notOwner({ id, owner, has_ended, state }: Task): Failure {
  const advice =
    has_ended && state === "active"
      ? `That agent has ended; \`rutter task claim ${id}\` takes it over.`
      : `Ask them: \`rutter control message --task ${id} --text "…"\`.`;
  return new Failure("owner_mismatch", `${id} belongs to ${owner}. ${advice}`);
}
