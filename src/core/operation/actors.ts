/** A person's terminal, as against `harness:session` or `harness:session:agent`. */
export const TERMINAL_ACTOR = "terminal";

/** The session that a subagent belongs to. Any other actor is its own. */
export const sessionOf = (actor: string): string => actor.split(":").slice(0, 2).join(":");

/** A session's id is long, and its start tells it from the others. */
export const shortActor = (actor: string): string => actor.replace(/([\da-f]{8})[\da-f-]{8,}/g, "$1");

/** The ways in which an actor is printed, each of which a search must find. A task's owner has a hyphen for the colon. */
export const spellingsOf = (actor: string): string[] => [actor, shortActor(actor), actor.replace(":", "-")];
