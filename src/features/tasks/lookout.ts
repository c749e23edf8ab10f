// Says whether a tool call needs the tasks component's own code. It may say yes in vain, but never no.
import { resolve } from "node:path";
import type { Glance } from "../../core/operation/events.ts";
import { findProject, type Project, worktreeAt } from "../../core/project/project.ts";
import { realOf } from "../../core/shell/disk.ts";
import { surelyOnlyLooks } from "../../core/shell/looking.ts";
import { type Board, hasMail, heldBy, isDue, type Lease, liveLeases, readBoard, type Worker } from "./board.ts";
import { spotOf, trespassAt } from "./ownership.ts";

export interface Standing {
  worker: Worker;
  live: Lease[];
  held: Lease[];
  /** A lease is to be renewed or has run out, or a message waits. */
  needsStore: boolean;
}

export async function standingOf(
  board: Board,
  { actor, agent, cwd }: { actor: string; agent?: string; cwd: string },
  project: Project,
): Promise<Standing> {
  const { root, mainRoot } = await worktreeAt(project, cwd);
  const worker = { actor, agent, root };
  const live = liveLeases(board);
  const own = heldBy(worker, live);
  // A subagent that its harness has given a worktree works there, under its parent's scope.
  const isApart = root !== mainRoot && live.every(({ workspace }) => workspace !== root);
  const held = own.flatMap((lease) =>
    isApart && lease.actor !== actor ? [{ ...lease, workspace: root }, lease] : lease,
  );
  const isBack = (lease: Lease): boolean =>
    lease.has_ended > 0 && (lease.actor === actor || !lease.actor.startsWith(`${actor}:`));
  const needsStore =
    hasMail(worker, board, held) || heldBy(worker, board.leases).some((lease) => isDue(lease) || isBack(lease));
  return { worker, live, held, needsStore };
}

export async function concerns(glance: Glance, dir: string): Promise<boolean> {
  const { event, action, cwd } = glance;
  const project = await findProject(dir).catch(() => undefined);
  const board = project && (await readBoard(project).catch(() => null));
  if (!project || !board) return board === null;
  const { live, held, needsStore } = await standingOf(board, glance, project);
  if (needsStore) return true;
  if (action?.kind === "shell")
    return (
      (event === "before-tool" ? live.length > 0 : held.some(({ isolated }) => isolated)) &&
      !surelyOnlyLooks(action.command)
    );
  if (event !== "before-tool" || action?.kind !== "write" || live.length === 0) return false;
  if (action.path.startsWith("~") || action.path.includes("\0")) return true;
  const spot = await spotOf(realOf(resolve(cwd, action.path), true), project);
  return spot !== undefined && trespassAt(spot, held, live) !== undefined;
}

export async function concernsPrompt(glance: Glance, project: Project): Promise<boolean> {
  const board = await readBoard(project).catch(() => null);
  return board ? (await standingOf(board, glance, project)).needsStore : board === null;
}
