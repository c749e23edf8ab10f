// Starting and finishing a task, where that takes git as well as the store.

import { resolve } from "node:path";
import { Failure, usageFailure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { fits } from "../../core/base/globs.ts";
import { listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { commitOf } from "../../core/project/revisions.ts";
import { kindOf, realOf } from "../../core/shell/disk.ts";
import { isOtherWorktree } from "../../core/worktree/disposable.ts";
import { type Caller, callerOf } from "./callers.ts";
import { change, currentStore } from "./expiry.ts";
import {
  authoredIn,
  baseCommitOf,
  baseRefOf,
  branchAt,
  branchOf,
  changedBy,
  contains,
  hasOwnWorktree,
  ownTip,
  remotesOf,
  requireCommit,
  uncommittedIn,
  withConflictMarkers,
} from "./git.ts";
import { finish } from "./graph.ts";
import { claim, heldTask, LEASE_MS, nextTask, renew } from "./leases.ts";
import { isChangelog, sharedIn } from "./shared-paths.ts";
import type { Task, TaskStore } from "./store.ts";

export interface ClaimRequest {
  id?: string;
  next: boolean;
  worktree: boolean;
  workspace?: string;
  base_ref?: string;
  lease_ms?: number;
  owner?: string;
}

function workspaceAt(given: string | undefined, { project }: Context): Project {
  const found = given === undefined ? project : kindOf(realOf(resolve(given), true)) === "folder" && findProject(given);
  if (found && found.stateDir === project.stateDir) return found;
  throw usageFailure(`${given} is in no worktree of this project.`);
}

/** The branch that it is claimed from. A worktree that is to be worked in, or is another task's, is no base itself. */
function defaultBase(store: TaskStore, { root, mainRoot, commonDir }: Project, getsWorktree: boolean): string | null {
  if (!commonDir) return null;
  const [other] = store.tasks("isolated AND workspace = ? ORDER BY seq DESC LIMIT 1", root);
  return other?.base_ref ?? ((getsWorktree && branchAt(root)) || branchAt(mainRoot));
}

/** Also gives what its worker should know of a new worktree. */
export async function claimTask(request: ClaimRequest, context: Context): Promise<[Task, remarks: string[]]> {
  const { id, next, worktree, lease_ms = LEASE_MS } = request;
  if (next === (id !== undefined)) throw usageFailure("Name a task, or ask for the next.");
  if (worktree && request.workspace) throw usageFailure("Give a workspace, or ask for a new worktree.");
  const { project } = context;
  const caller = callerOf(context, request.owner);
  const here = workspaceAt(request.workspace, context);
  if (worktree) requireCommit(project);
  const own = worktree ? await import("./worktrees/own.ts") : undefined;
  const base = request.base_ref
    ? baseRefOf(project, request.base_ref)
    : defaultBase(currentStore(context), here, worktree);
  const start = project.commonDir ? commitOf(here.root, (worktree && base) || "HEAD") : undefined;
  const [before, task] = change(context, (store): [Task, Task] => {
    const found = id === undefined ? nextTask(store) : store.task(id);
    // What an earlier attempt left in a worktree of its own is not to be left behind.
    const resumes =
      found.isolated &&
      !request.workspace &&
      (worktree || here.gitDir === here.commonDir) &&
      isOtherWorktree(found.workspace, project);
    const branch = branchOf(found.id);
    if (worktree && !resumes && !hasOwnWorktree(found) && commitOf(project.mainRoot, `refs/heads/${branch}`))
      throw new Failure(
        "branch_exists",
        `There is a branch ${branch} already, which is not this task's. Rename or delete it.`,
      );
    const workspace = resumes ? found.workspace : (own?.freePath(project, found.id) ?? here.root);
    const isolated = Number(Boolean(resumes) || worktree || here.gitDir !== here.commonDir);
    const is_open = Number(caller.isPerson && (isolated === 1 || request.workspace !== undefined));
    const base_ref = (request.base_ref && base) || found.base_ref || base || null;
    const start_commit = found.start_commit ?? start ?? null;
    return [found, claim(store, found, { workspace, isolated, is_open, lease_ms, base_ref, start_commit }, caller)];
  });
  try {
    return [task, (await own?.ensureWorktree(task, context)) ?? []];
  } catch (error) {
    change(context, (store) => {
      store.set("task", heldTask(store, task.id, caller, task.attempt), before);
      store.record(task, caller.actor, "released", "Its worktree could not be made.");
      store.noteIn(caller.actor, caller.root);
    });
    throw error;
  }
}

/** One branch may hold the work of several tasks, done one after another in the same worktree. */
export function straysOf(store: TaskStore, task: Task, base: string, commit: string): string[] {
  // The commits of a shared checkout are other people's too.
  if (task.globs.length === 0 || (!task.isolated && commit === task.work_commit)) return [];
  const earlier = store.tasks("workspace = ? AND state IN ('completed', 'integrating', 'integrated')", task.workspace);
  const globs = [task, ...(task.isolated ? earlier : [])].flatMap((one) => one.globs);
  const { mainRoot } = store.project;
  const isShared = sharedIn(store.project);
  const outside = changedBy(mainRoot, base, commit).filter((path) => !fits(path, globs) && !isShared(path));
  if (outside.length === 0) return [];
  // What a merge brought in, from the base's remote or from finished work, is its own author's.
  const finished = store.column(
    "SELECT work_commit FROM task WHERE isolated AND id != ? AND work_commit NOT NULL AND state IN ('completed', 'integrating')",
    task.id,
  );
  const remotes = remotesOf(mainRoot, task.base_ref);
  const authored = authoredIn(mainRoot, commit, [
    base,
    ...remotes,
    ...finished.filter((other) => !contains(mainRoot, other, commit)),
  ]);
  return outside.filter((path) => authored.has(path));
}

export const strayed = ({ id }: Task, strays: string[]): Failure =>
  new Failure(
    "out_of_scope",
    `The commits of ${id} change ${listed(strays)}, outside its scope. Undo that, or widen it with \`rutter task edit ${id} --scope …\`.`,
  );

/** In a shared checkout the other files are other people's, so only its scope is looked over. */
function finishedCommit(store: TaskStore, task: Task): string | null {
  const { project } = store;
  const { workspace, isolated, globs } = task;
  if (!project.commonDir) return null;
  const isThere = statIfThere(`${workspace}/.git`);
  const others = store.tasks("state = 'active' AND workspace = ? AND id != ?", workspace, task.id);
  const isAlone = isolated && others.length === 0;
  const dirty = isThere ? uncommittedIn(workspace).filter((path) => isAlone || fits(path, globs)) : [];
  if (dirty.length > 0)
    throw new Failure(
      "uncommitted",
      `${workspace} has uncommitted changes to ${listed(dirty)}. Commit or undo them first${isolated ? "" : ", or complete it in place"}.`,
    );
  const commit = (isThere ? commitOf(workspace, "HEAD") : ownTip(project, task)) ?? null;
  if (!commit && !isThere)
    throw new Failure("no_workspace", `${workspace} is gone. Claim ${task.id} again, where its work is.`);
  if (!commit || !isAlone) return commit;
  const base = baseCommitOf(project, task);
  const strays = straysOf(store, task, base, commit);
  if (strays.length > 0) throw strayed(task, strays);
  // Every task adds to a changelog, so a merge of the base conflicts there, and no check reads it.
  const marked = withConflictMarkers(project.mainRoot, base, commit).filter(isChangelog);
  if (marked.length > 0)
    throw new Failure(
      "unresolved",
      `${listed(marked)} was committed with conflict markers. Take them out, keep the lines of both sides, and commit.`,
    );
  return commit;
}

export function completeTask(
  { id, attempt, evidence, in_place }: { id: string; attempt?: number; evidence?: string; in_place: boolean },
  caller: Caller,
  context: Context,
): Task {
  const seen = heldTask(currentStore(context), id, caller, attempt);
  const { project } = context;
  const work_commit = in_place && !seen.isolated ? null : finishedCommit(currentStore(context), seen);
  if (in_place && work_commit && changedBy(project.mainRoot, baseCommitOf(project, seen), work_commit).length > 0)
    throw new Failure("not_in_place", `${seen.id} has commits that its base lacks, so it must go through the queue.`);
  return change(context, (store) => {
    const task = renew(store, heldTask(store, id, caller, seen.attempt));
    store.record(task, caller.actor, "completed", evidence);
    return in_place
      ? finish(store, task, "integrated", caller.actor, "It had nothing to merge.")
      : store.set("task", task, { state: "completed", work_commit, blocker: null });
  });
}
