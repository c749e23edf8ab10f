// A build changes what a check runs on, though what it writes is no input.

import { existingJournal } from "../../../core/journal/journal.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { Tree } from "../../../core/worktree/tree.ts";

const MAY_BUILD = "root = ? AND verdict != 'deny' AND notes ->> '$.evidence.mayBuild'";

/** Between one run's end and the next one's start. The journal has an agent's commands, and the disk shows a person's. */
export function mayHaveBuilt(endedAt: number, startedAt: number, tree: Tree, context: Context): boolean {
  const commands = existingJournal(context)?.since(endedAt, MAY_BUILD, [tree.root]) ?? [];
  return commands.length > 0 || tree.wasBuiltBetween(endedAt, startedAt);
}
