// The worktree and branch that Rutter makes for a task.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { statIfThere, writeAtomically } from "../../../core/base/files.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context, Surface } from "../../../core/operation/context.ts";
import { git } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { isOtherWorktree } from "../../../core/worktree/disposable.ts";
import { ENVIRONMENTS } from "../../../core/worktree/lending/lend.ts";
import {
  addWorktree,
  allWorktreesFolder,
  madeFrom,
  removeWorktree,
  worktreesFolder,
} from "../../../core/worktree/linked.ts";
import { branchOf } from "../git.ts";
import type { Task } from "../store.ts";
import { prepareWorktree } from "./prepare.ts";

/** In a worktree's git folder while it is being set up, so that the next claim finishes what a killed one began. */
const UNREADY = "rutter-unready";

/** An earlier clone at the same path may have left a folder of that name, with work in it. */
export function freePath(project: Project, id: string): string {
  const usual = `${worktreesFolder(project)}/${id}`;
  let path = usual;
  for (let count = 2; statIfThere(path); count++) path = `${usual}+${count}`;
  return path;
}

/** Returns what its worker should know. */
async function makeReady(own: Project, surface: Surface): Promise<string[]> {
  writeFileSync(`${own.gitDir}/${UNREADY}`, "");
  const { lacks, emptySubmodules } = await prepareWorktree(own, surface, true);
  rmSync(`${own.gitDir}/${UNREADY}`, { force: true });
  const environment = ENVIRONMENTS.find((name) => statIfThere(`${own.root}/${name}/pyvenv.cfg`));
  return [
    ...lacks,
    ...(emptySubmodules.length > 0 ? [`These submodules are empty there: ${listed(emptySubmodules)}.`] : []),
    ...(environment
      ? [`Run Python from ${environment}/bin there. Any other may import the main checkout's code.`]
      : []),
  ];
}

/** An earlier attempt's worktree and branch are taken up again. Returns what its worker should know. A failure leaves nothing new. */
export async function ensureWorktree(
  { id, workspace, base_ref }: Task,
  { project, surface }: Context,
): Promise<string[]> {
  if (isOtherWorktree(workspace, project)) {
    const own = madeFrom(project, workspace);
    return statIfThere(`${own.gitDir}/${UNREADY}`) ? makeReady(own, surface) : [];
  }
  const branch = branchOf(id);
  const hadBranch = commitOf(project.mainRoot, `refs/heads/${branch}`);
  mkdirSync(dirname(workspace), { recursive: true, mode: 0o700 });
  // A home folder may be a repository itself. A bare star would hide every file from tools that read ignore files above a checkout.
  writeAtomically(`${allWorktreesFolder()}/.gitignore`, "/*\n");
  try {
    addWorktree(project, workspace, hadBranch ? [branch] : ["--no-track", "-b", branch, base_ref ?? "HEAD"]);
    return await makeReady(madeFrom(project, workspace), surface);
  } catch (error) {
    removeWorktree(project, workspace);
    if (!hadBranch) git(project.mainRoot, ["branch", "--quiet", "-D", branch]);
    throw error;
  }
}
