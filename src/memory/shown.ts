import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";
import type { Summary } from "./record.ts";

const SHOWN = "shown";

/** A gist that was amended is news again. */
const keyOf = ({ id, gist }: Summary): string => `${id} ${Bun.hash(gist).toString(36)}`;

/** Marks the memories as shown, and returns those that were not before. Where it cannot, a repeat beats a miss. */
export function notYetShown({ project, resources, actor }: Context, memories: Summary[]): Summary[] {
  const fresh = bestEffort(project, "push marks", () =>
    resources.use(openMarks).add(actor, SHOWN, memories.map(keyOf)),
  );
  return fresh ? memories.filter((memory) => fresh.includes(keyOf(memory))) : memories;
}

export function startSession({ project, resources, actor }: Context, forgot: boolean): void {
  bestEffort(project, "session marks", () => {
    if (forgot) resources.use(openMarks).clear(actor, SHOWN);
    resources.use(openMarks).dropOld();
  });
}
