// The files that an actor has changed in this turn, as they were before it, and the faults that were left in them.

import { once } from "../../core/base/once.ts";
import type { Context } from "../../core/operation/context.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { openMarks } from "../../core/store/marks.ts";
import type { Change } from "../../core/worktree/change.ts";
import { textAt } from "../../core/worktree/texts.ts";

const KIND = "turn-change";
const TEXT_LIMIT = 1024 * 1024;
const CHANGE_LIMIT = 2000;
/** How long a fault that held a turn still holds a commit. */
const FAULT_KEPT_MS = 24 * 60 * 60 * 1000;

interface Stored {
  existed: boolean;
  before?: string;
  /** The rules that it broke when it could not be put back. */
  broke: string[];
  hasHeld?: boolean;
}

export interface TurnChange extends Change, Pick<Stored, "broke" | "hasHeld"> {
  /** False where the write never came, or was taken back. */
  differs: boolean;
  settle(stillBroken: string[]): void;
}

function textBefore(change: Change): string | undefined {
  try {
    const text = change.before();
    return text !== undefined && text.length <= TEXT_LIMIT ? text : undefined;
  } catch {
    return undefined;
  }
}

export function noteChanges(
  { project, resources, actor }: Context,
  changes: Change[],
  brokeBy: (change: Change) => string[] = () => [],
): void {
  for (const change of changes.slice(0, CHANGE_LIMIT)) {
    const marks = resources.use(openMarks);
    const key = `${project.root}/${change.path}`;
    const earlier: Stored | undefined = JSON.parse(marks.get(actor, KIND, key) ?? "null") ?? undefined;
    const stored = earlier ?? { existed: change.existed, before: textBefore(change), broke: [] };
    marks.set(
      actor,
      KIND,
      key,
      JSON.stringify({ ...stored, broke: [...new Set([...stored.broke, ...brokeBy(change)])], hasHeld: false }),
    );
  }
}

/** Of an actor and its subagents, or with none of everyone, in this worktree. */
export function turnChanges(
  { project: { root }, resources }: Pick<Context, "project" | "resources">,
  actor?: string,
): TurnChange[] {
  const marks = resources.use(openMarks);
  return marks.list(KIND, actor).flatMap((mark) => {
    if (!mark.key.startsWith(`${root}/`)) return [];
    const stored: Stored = JSON.parse(mark.value);
    if (stored.hasHeld && Date.now() - mark.at > FAULT_KEPT_MS) return [];
    const { existed, before, broke, hasHeld } = stored;
    const exists = kindOf(mark.key) !== undefined;
    const after = once(() => textAt(mark.key));
    const differs =
      existed !== exists ||
      (exists && (before === undefined || Bun.file(mark.key).size > 2 * TEXT_LIMIT || before !== after()));
    const settle = (stillBroken: string[]): void => {
      if (stillBroken.length > 0)
        marks.set(mark.actor, KIND, mark.key, JSON.stringify({ ...stored, broke: stillBroken, hasHeld: true }));
      else marks.remove(mark.actor, KIND, mark.key);
    };
    return {
      path: mark.key.slice(root.length + 1),
      existed,
      exists,
      before: () => before,
      after,
      broke,
      hasHeld,
      differs,
      settle,
    };
  });
}
