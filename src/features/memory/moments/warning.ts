import { commandOf, type EventOf } from "../../../core/call/event.ts";
import type { Facts } from "../../../core/call/facts.ts";
import type { Decision } from "../../../core/decision/decision.ts";
import { startedBy } from "../observed/started.ts";
import { hasObservations, openObservations } from "../observed/store.ts";

/** Before a command that keeps failing across sessions. For any other, this is one lookup for each of its programs. */
export async function warnOfTraps({ call }: EventOf<"before-tool">, facts: Facts): Promise<Decision | undefined> {
  const { project, resources } = facts.context;
  if (!hasObservations(project)) return undefined;
  const programs = new Set(startedBy(facts.effects()).map(({ run }) => run.program));
  const traps = [...programs].flatMap((program) => resources.use(openObservations).open(program, true));
  return traps.length > 0 ? (await import("./observed-notes.ts")).warning(traps, commandOf(call), facts) : undefined;
}
