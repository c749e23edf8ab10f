// A change needs a receipt for the current version, so that nobody overwrites text that they have not seen.
// Fetching, one's own write and a conflict reply grant one. Seeing a gist does not.
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { ensureState } from "../../core/project/state.ts";
import { openMarks } from "../../core/store/marks.ts";
import type { Memory } from "./record.ts";

const READ = "read";

/** A shared file can change with no new version. */
const keyOf = ({ id, version, gist, content }: Memory): string => `${id} ${version} ${Bun.hash(gist + content.trim())}`;

export function grantReceipts({ project, resources, actor }: Context, memories: Memory[]): void {
  bestEffort(project, "receipt", () => {
    // A fresh clone has the team's memories before it has any state.
    if (memories.length > 0) ensureState(project);
    resources.use(openMarks).add(actor, READ, memories.map(keyOf));
  });
}

export function hasReceipt({ resources, actor }: Context, memory: Memory): boolean {
  const marks = resources.use(openMarks);
  if (marks.get(actor, READ, keyOf(memory)) !== undefined) return true;
  // Where no receipt can be written, that is the cause to report, and this write throws it.
  marks.add(actor, READ, ["refused"]);
  marks.remove(actor, READ, "refused");
  return false;
}

/** For a new version with the same text. */
export function carryReceipt(context: Context, from: Memory, to: Memory): void {
  if (bestEffort(context.project, "receipt", () => hasReceipt(context, from))) grantReceipts(context, [to]);
}
