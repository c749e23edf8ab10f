// A commit's files in a worktree outside the checkout, where no tool finds the checkout's own by looking upwards.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { catchStop } from "../base/process.ts";
import { realPath } from "../base/real-path.ts";
import { Checkouts } from "../project/checkouts.ts";
import type { Project } from "../project/project.ts";
import { isWithin } from "../shell/paths.ts";
import { isHeld, tryLock } from "../store/lock.ts";
import { addWorktree, allWorktreesFolder, madeFrom, removeWorktree } from "./linked.ts";

const PREFIX = "rutter-temporary-";
const OWN_PATH = new RegExp(`/${PREFIX}\\w{6}/[^/]+$`);

/** Beside the worktree. */
const lockOf = (root: string): string => `${root}.lock`;

function remove(project: Project, root: string): void {
  removeWorktree(project, root);
  rmSync(dirname(root), { recursive: true, force: true });
}

/** At home where it can be, since that is most often the checkout's own disk, on which packages are linked and not copied. */
function newFolder({ root, mainRoot }: Project): string {
  const isOutside = (folder: string): boolean => !isWithin(folder, root) && !isWithin(folder, mainRoot);
  const parent = [allWorktreesFolder(), realPath(tmpdir())].find(isOutside) ?? "/tmp";
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  return realPath(mkdtempSync(`${parent}/${PREFIX}`));
}

/** `work` is to end early once `isStopped`. What a killed process leaves is removed by the next. */
export async function inTemporaryWorktree<Result>(
  project: Project,
  commit: string,
  work: (own: Project, isStopped: () => boolean) => Promise<Result>,
): Promise<Result> {
  const { root } = project;
  for (const left of new Checkouts(project).roots)
    if (OWN_PATH.test(left) && !isHeld(lockOf(left))) remove(project, left);

  using cleanUp = new DisposableStack();
  const isStopped = catchStop(cleanUp);
  const own = `${newFolder(project)}/${basename(root)}`;
  cleanUp.defer(() => remove(project, own));
  cleanUp.use(tryLock(lockOf(own)));
  addWorktree(project, own, ["--detach", commit], true);
  return await work(madeFrom(project, own), isStopped);
}
