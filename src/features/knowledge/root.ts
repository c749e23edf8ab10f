import { relative, resolve } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { homeDir, withHome } from "../../core/base/user-dirs.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { isDevice, isWithin } from "../../core/shell/paths.ts";
import { liesOutside } from "./definition.ts";

export const ROOT_MISSING = "root_missing";

function realFolder(path: string, project: Project): string {
  const stats = statIfThere(path);
  if (!stats?.isDirectory()) {
    const hint = stats ? "is a file. Name its folder, and include the file by a glob" : "does not exist";
    throw new Failure(ROOT_MISSING, `${path} ${hint}.`);
  }
  const real = realPath(path);
  const home = statIfThere(homeDir()) ? realPath(homeDir()) : homeDir();
  if (
    real === "/" ||
    real === home ||
    (isWithin(home, real) && !isWithin(real, project.root)) ||
    isDevice(`${real}/`)
  ) {
    throw new Failure("root_refused", `${path} holds far more than documents. Name a folder inside it.`);
  }
  if (isWithin(real, project.stateDir) || real.split("/").includes(".git")) {
    throw new Failure("root_refused", `${path} is git's or Rutter's own folder.`);
  }
  return real;
}

/** Where a definition's path points, whether or not anything is there. */
export const rootPath = (project: Project, path: string): string =>
  resolve(liesOutside(path) ? project.mainRoot : project.root, withHome(path));

/** The real folder for a definition's path in this worktree. Throws where it may not be read. */
export function openRoot(project: Project, path: string): string {
  const real = realFolder(rootPath(project, path), project);
  // Otherwise a clone could reach any folder through a link, with no need for trust.
  if (liesOutside(path) || isWithin(real, project.root)) return real;
  throw new Failure("root_refused", `${path} is a link that leads out of the project. Give the path ${real} instead.`);
}

/** A definition's path for what a caller typed: from the shell's folder, or for a tool from the project's. */
export function definedPath({ project, surface }: Context, typed: string): string {
  const path = resolve(surface === "cli" ? "." : project.root, withHome(typed));
  const real = realFolder(path, project);
  return isWithin(real, project.root) ? relative(project.root, real) || "." : real;
}
