// A commit's files in a worktree outside the checkout, where no tool finds the checkout's own by looking upwards.

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { STOP_SIGNALS } from "../base/process.ts";
import { findProject, type Project } from "../project/project.ts";
import { isWithin } from "../shell/paths.ts";
import { isHeld, tryLock } from "../store/lock.ts";
import { linkDependencies, withVariables } from "./lending.ts";
import { addWorktree, removeWorktree } from "./linked.ts";
import { worktreesOf } from "./repository.ts";

const PREFIX = "rutter-temporary-";
const OWN_PATH = new RegExp(`/${PREFIX}\\w{6}/[^/]+$`);

/** Beside the worktree. */
const lockOf = (root: string): string => `${root}.lock`;

function remove(project: Project, root: string): void {
  removeWorktree(project, root);
  rmSync(dirname(root), { recursive: true, force: true });
}

/** `work` is to end early once `isStopped`. What a killed process leaves is removed by the next. */
export async function inTemporaryWorktree<Result>(
  project: Project,
  commit: string,
  work: (own: Project, isStopped: () => boolean) => Promise<Result>,
): Promise<Result> {
  const { root, mainRoot } = project;
  for (const left of worktreesOf(root)) if (OWN_PATH.test(left) && !isHeld(lockOf(left))) remove(project, left);

  using cleanUp = new DisposableStack();
  let isStopped = false;
  const stop = (): void => {
    isStopped = true;
  };
  for (const signal of STOP_SIGNALS) {
    process.on(signal, stop);
    cleanUp.defer(() => process.off(signal, stop));
  }
  const parent = isWithin(realpathSync(tmpdir()), root) ? "/tmp" : tmpdir();
  const own = `${realpathSync(mkdtempSync(`${parent}/${PREFIX}`))}/${basename(root)}`;
  cleanUp.defer(() => remove(project, own));
  cleanUp.use(tryLock(lockOf(own)));
  addWorktree(project, own, ["--detach", commit], false);
  // The first to lend a package decides it. A worktree inside the main checkout may have only what it borrowed.
  const lenders = new Set(isWithin(root, mainRoot) ? [mainRoot, root] : [root, mainRoot]);
  const lent = new Map([...lenders].map((lender) => [lender, linkDependencies(project, own, lender)]));
  cleanUp.use(withVariables(lent.get(root) ?? {}));
  return await work(findProject(own), () => isStopped);
}
