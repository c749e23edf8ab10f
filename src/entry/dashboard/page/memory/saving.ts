import type { Memory } from "../../../../features/memory/index.ts";
import { call, change, changes } from "../core/api.ts";
import { listed } from "../core/words.ts";
import { clashesIn, type Draft } from "./drafts.ts";
import { valueFrom } from "./fields.ts";

const CHANGED_MEANWHILE = "It was changed meanwhile, so nothing was written. Look at it again first.";

/** Takes the receipt that a change needs. The server then refuses the change if anything comes between. */
async function fetchIf(id: string, isAsSeen: (current: Memory) => boolean): Promise<Memory> {
  const [current] = (await call("memory_fetch", { ids: [id] })).records;
  if (!current) throw new Error("This memory has been erased.");
  if (isAsSeen(current)) return current;
  changes.set(changes.value + 1);
  throw new Error(CHANGED_MEANWHILE);
}

/** Only the fields that were typed in are written, so another's change to the rest stands. */
export async function saveDraft(id: string, draft: Draft): Promise<string> {
  const { version } = await fetchIf(id, (current) => clashesIn(draft, current).length === 0);
  const fields = Object.fromEntries(draft.map(({ field, text }) => [field, valueFrom(field, text)]));
  const saved = await change("memory_amend", { id, version, ...fields });
  if ("conflict" in saved) throw new Error(CHANGED_MEANWHILE);
  return `Saved as version ${saved.version}.${saved.shared ? ` Commit ${saved.shared} for the team.` : ""}`;
}

const fetchAsSeen = (seen: Memory): Promise<Memory> =>
  fetchIf(seen.id, ({ gist, content }) => gist === seen.gist && content === seen.content);

export async function share(seen: Memory): Promise<string> {
  const { id } = await fetchAsSeen(seen);
  return `Wrote ${(await change("memory_share", { id })).path}. Commit it for the team.`;
}

export async function restore({ id, version: over }: Memory, version: number): Promise<string> {
  const restored = await change("memory_restore", { id, version, over });
  if (restored.conflict) throw new Error(CHANGED_MEANWHILE);
  return `Restored, as version ${restored.version}.${restored.stale.length > 0 ? " Its files have changed since." : ""}`;
}

export async function retire(seen: Memory, reason: string): Promise<string> {
  const { id, version } = await fetchAsSeen(seen);
  const retired = await change("memory_retire", { id, version, reason: reason.trim() || undefined });
  if ("conflict" in retired) throw new Error(CHANGED_MEANWHILE);
  return `Retired.${seen.shared ? ` ${seen.shared} is deleted: commit that for the team.` : ""}`;
}

export async function confirm(seen: Memory): Promise<string> {
  const { id } = await fetchAsSeen(seen);
  const { adopted } = await change("memory_confirm", { id });
  return adopted ? "Confirmed: it is now yours, under Memory." : "Confirmed: it holds for the files as they are now.";
}

export async function togglePin({ id, pinned }: Memory): Promise<string> {
  const { pinned: isPinned, pins_left_out } = await change("memory_pin", { id, off: pinned });
  if (!isPinned) return "Unpinned.";
  if (pins_left_out.includes(id)) return "Pinned, but a session's start has no room for it. Unpin another.";
  return `Pinned: it opens every session.${pins_left_out[0] ? ` There is no room for ${listed(pins_left_out, 5)}.` : ""}`;
}
