// A change needs a receipt for the current version, so that nobody overwrites text that they have not seen.
// Fetching, one's own write and a conflict reply grant one. Seeing a gist does not.
import { Failure } from "../../core/base/failure.ts";
import { type Context, spelled } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { ensureState } from "../../core/project/state.ts";
import { openMarks } from "../../core/store/marks.ts";
import type { Memory } from "./record.ts";

const HISTORY = "read-history";

/** The dashboard acts as whoever started it, yet their shell has not seen what its page has. */
const kindFor = ({ isLooking }: Context): string => (isLooking ? "read-on-page" : "read");

/** A shared file can change with no new version. */
const keyOf = ({ id, version, gist, content, files, commands }: Memory): string =>
  `${id} ${version} ${Bun.hash([gist + content.trim(), ...files, ...commands].join("\n"))}`;

function note({ project, resources, actor }: Context, kind: string, memories: Memory[]): void {
  bestEffort(project, "receipt", () => {
    // A fresh clone has the team's memories before it has any state.
    if (memories.length > 0) ensureState(project);
    resources.use(openMarks).add(actor, kind, memories.map(keyOf));
  });
}

export const grantReceipts = (context: Context, memories: Memory[]): void => note(context, kindFor(context), memories);

/** It stands in for a receipt in a restore, which is chosen from the history. */
export const noteHistoryRead = (context: Context, memory: Memory): void => note(context, HISTORY, [memory]);

const has = ({ resources, actor }: Context, kind: string, memory: Memory): boolean =>
  resources.use(openMarks).get(actor, kind, keyOf(memory)) !== undefined;

const hadOnce = ({ resources, actor }: Context, kind: string, { id }: Memory): boolean =>
  resources
    .use(openMarks)
    .own(actor, kind)
    .some(({ key }) => key.startsWith(`${id} `));

const outdated = ({ id }: Memory): string => `Conflict: ${id} has changed since you read it, so nothing was written.`;

export function requireReceipt(context: Context, memory: Memory): void {
  const kind = kindFor(context);
  if (has(context, kind, memory)) return;
  const unread = `You have not read version ${memory.version} of ${memory.id}.`;
  throw refusal(context, hadOnce(context, kind, memory) ? outdated(memory) : unread, "memory_fetch");
}

/** Refuses only a caller who has read the memory, and not as it now is. */
export function refuseOutdated(context: Context, memory: Memory): void {
  const kinds = [kindFor(context), HISTORY];
  if (!kinds.some((kind) => has(context, kind, memory)) && kinds.some((kind) => hadOnce(context, kind, memory)))
    throw refusal(context, outdated(memory), "memory_history");
}

function refusal(context: Context, cause: string, reader: string): Failure {
  const marks = context.resources.use(openMarks);
  // Where no receipt can be written, that is the cause to report, and this write throws it.
  marks.add(context.actor, kindFor(context), ["refused"]);
  marks.remove(context.actor, kindFor(context), "refused");
  return new Failure("no_read_receipt", `${cause} Read it with ${spelled(context, reader)}, then try again.`);
}

/** For a new version with the same text. */
export function carryReceipt(context: Context, from: Memory, to: Memory): void {
  if (bestEffort(context.project, "receipt", () => has(context, kindFor(context), from))) grantReceipts(context, [to]);
}
