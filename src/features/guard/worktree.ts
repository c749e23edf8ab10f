import { dirname } from "node:path";
import { sizeOf } from "../../core/base/stat.ts";
import { type Project, worktreeAt } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { fixedPart } from "../../core/shell/paths.ts";
import type { Subject } from "./rule.ts";

/** The worktree that a call works in: that of the first file it changes, or else of its folder. */
export async function worktreeFor({ writes, deletes, runs, surroundings, project }: Subject): Promise<Project> {
  const here = await worktreeAt(project, surroundings.cwd);
  const isShared = project.commonDir !== undefined && sizeOf(`${project.commonDir}/worktrees`) > 0;
  const folders = [
    ...[...writes, ...deletes].map(({ path }) => dirname(fixedPart(path))),
    ...runs.map(({ cwd }) => cwd).reverse(),
  ];
  for (let folder of isShared ? folders.filter((one) => one.startsWith("/")).slice(0, 8) : []) {
    while (kindOf(folder) === undefined) folder = dirname(folder);
    const found = await worktreeAt(here, folder);
    if (found !== here) return found;
  }
  return here;
}
