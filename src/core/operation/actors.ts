/** A person's terminal, as against `harness:session` or `harness:session:agent`. */
export const TERMINAL_ACTOR = "terminal";

/** The session that a subagent belongs to. Any other actor is its own. */
export const sessionOf = (actor: string): string => actor.split(":").slice(0, 2).join(":");
