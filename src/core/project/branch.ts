import { readText } from "../base/files.ts";
import type { Project } from "./project.ts";

/** Undefined outside git, and on a detached head. */
export const checkedOutBranch = ({ gitDir }: Project): string | undefined =>
  /^ref: refs\/heads\/(.+)/.exec((gitDir && readText(`${gitDir}/HEAD`)) || "")?.[1];
