// A person's own store is one more project, in their state folder, so all that serves a project's store serves it.
import { mkdirSync } from "node:fs";
import { statIfThere } from "../base/files.ts";
import { realPath } from "../base/real-path.ts";
import { userStateDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";

export const PERSONAL_FOLDER = "personal";

const folder = (): string => `${userStateDir()}/${PERSONAL_FOLDER}`;

function asProject(): Project {
  const root = realPath(folder());
  return { root, mainRoot: root, gitDir: undefined, commonDir: undefined, stateDir: `${root}/state`, isPersonal: true };
}

/** Undefined for someone who has none, which one look at the disk tells. */
export function personalProject(): Project | undefined {
  try {
    return statIfThere(`${folder()}/state`) && asProject();
  } catch {
    // A sandbox may hide the home folder, and a project's own store works without it.
    return undefined;
  }
}

/** Its state is begun by the first write, as a project's is. */
export function placeForPersonal(): Project {
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  return asProject();
}

/** The one that lies beside a project. Beside itself there is none. */
export const personalBeside = ({ isPersonal }: Project): Project | undefined =>
  isPersonal ? undefined : personalProject();
