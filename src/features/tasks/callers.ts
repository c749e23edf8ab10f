// An agent is who its harness says. A name that is given tells apart the owners that one terminal or shell speaks for.
import { Failure } from "../../core/base/failure.ts";
import { sessionOf, TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { heldBy, type Worker } from "./board.ts";
import { boardOf, type Task } from "./store.ts";

export interface Caller extends Worker {
  name: string;
  isNamed: boolean;
  isPerson: boolean;
}

export const isTerminal = (actor: string): boolean => actor.split(":")[0] === TERMINAL_ACTOR;

export function callerOf(context: Context, name?: string): Caller {
  const { actor, agent, project, isUnsure, surface } = context;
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
    // A server stays where the session began.
    root: (surface === "mcp" && boardOf(context)?.places.get(actor)) || project.root,
    isNamed: name !== undefined,
    name: name ?? (isPerson ? actor : brief),
    isPerson,
  };
}

/** Under a name, a caller holds only what was claimed under it. */
export const holds = (caller: Caller, task: Task): boolean =>
  caller.isNamed
    ? caller.actor === task.actor && caller.name === task.owner
    : heldBy(caller, [task]).length > 0 && (task.actor !== sessionOf(caller.actor) || task.actor === caller.actor);

/** Who has an item of the queue. An agent's names are parts of it, so that its end releases them all. */
export const workerOf = ({ actor, name, isNamed, isPerson }: Caller): string =>
  isNamed && !isPerson ? `${actor}:${name}` : actor;

/** Whether a caller may alter or end a task that it need not hold. */
export const oversees = (caller: Caller, task: Task): boolean =>
  holds(caller, task) ||
  (!caller.isNamed && [TERMINAL_ACTOR, task.creator, sessionOf(task.actor)].includes(caller.actor));

export function notOwner({ id, owner, has_ended, state }: Task): Failure {
  const advice =
    has_ended && state === "active"
      ? `That agent has ended; \`rutter task claim ${id}\` takes it over.`
      : `Ask them: \`rutter control message --task ${id} --text "…"\`.`;
  return new Failure("owner_mismatch", `${id} belongs to ${owner}. ${advice}`);
}
