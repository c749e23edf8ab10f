// The changes that the rules have seen, as the journal keeps them for `rules replay`.

import { holdsSecret } from "../../core/secrets/redaction.ts";
import { secretKind } from "../../core/shell/secret-files.ts";
import type { FileChange } from "../../core/worktree/change.ts";

const TEXT_LIMIT = 64 * 1024;
const CHANGE_LIMIT = 200;

export interface RecordedChange extends Pick<FileChange, "path" | "existed" | "exists"> {
  /** The text afterwards, and what stood before in place of `length` characters from `at`. */
  text?: { after: string; at: number; length: number; was: string };
}

/** A text that holds a credential is left out whole, since a redacted one would be judged differently. */
function textOf(change: FileChange): RecordedChange["text"] {
  if (change.known || !change.exists || secretKind(`/${change.path}`, "/", false)) return undefined;
  const after = change.after();
  const before = after === undefined || after.length > TEXT_LIMIT ? undefined : (change.before() ?? "");
  if (after === undefined || before === undefined || before.length > TEXT_LIMIT) return undefined;
  const shortest = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  const STRIDE = 256;
  while (at + STRIDE <= shortest && before.startsWith(after.slice(at, at + STRIDE), at)) at += STRIDE;
  while (
    at + tail + STRIDE <= shortest &&
    before.endsWith(after.slice(-tail - STRIDE, after.length - tail), before.length - tail)
  )
    tail += STRIDE;
  const was = before.slice(at, before.length - tail);
  return [after, before].some(holdsSecret) ? undefined : { after, at, length: after.length - at - tail, was };
}

export function recorded(changes: FileChange[], withText: (change: FileChange) => boolean): RecordedChange[] {
  return changes.slice(0, CHANGE_LIMIT).map((change) => {
    const { path, existed, exists } = change;
    try {
      return { path, existed, exists, text: withText(change) ? textOf(change) : undefined };
    } catch {
      return { path, existed, exists };
    }
  });
}
