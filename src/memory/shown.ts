import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";
import type { Summary } from "./record.ts";

const SHOWN = "shown";

/** A gist that was amended is news again. */
const keyOf = ({ id, gist }: Summary): string => `${id} ${Bun.hash(gist).toString(36)}`;

/** Marks the memories as shown, and returns those that were not before. Where it cannot, a repeat beats a miss. */
export function notYetShown({ project, resources, actor, deadline }: Context, memories: Summary[]): Summary[] {
  const fresh = bestEffort(project, "push marks", () => {
    const marks = resources.use(openMarks);
    const added = marks.add(actor, SHOWN, memories.map(keyOf));
    // An answer that comes too late is shown to nobody.
    if (deadline && Date.now() > deadline) for (const key of added) marks.remove(actor, SHOWN, key);
    return added;
  });
  return fresh ? memories.filter((memory) => fresh.includes(keyOf(memory))) : memories;
}

export function startSession({ project, resources, actor }: Context, forgot: boolean): void {
  bestEffort(project, "session marks", () => {
    if (forgot) resources.use(openMarks).clear(actor, SHOWN);
    resources.use(openMarks).dropOld();
  });
}
