// Of what git does not track, which files a tool would make again. All others are someone's work.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readOwn } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { kindOf } from "../shell/disk.ts";
import { nameOf } from "../shell/paths.ts";
import { isCache, isKnownOutput, OUTPUT_MARKS } from "./leftovers.ts";
import { installedIn, isCopiedToLend } from "./packages.ts";

/** No check reads these, but people write them, or keep a local database there. */
const MAY_BE_WRITTEN =
  /(?:^|\/)(?:(?:\.?tmp|temp|\.wrangler|\.claude|\.codex|\.gemini|\.cursor|\.kiro|\.opencode|\.pi|\.windsurf|\.beads|\.vscode|\.zed|\.rutter)\/|[^/]*\.(?:bak|orig)$)/;
const LOCAL_SETTINGS = /\.local\.\w+$/;
const TOOLS_PART = /\/(?:logs?|tmp|cache|pids|sockets)\/|\.(?:log|tmp|lock)$/;

const FOLDER_MARKS = [...OUTPUT_MARKS, "pyvenv.cfg", "conda-meta"];

/** Going by its name. A folder's path ends in a slash. */
export function isDisposable(path: string, isIgnored: boolean): boolean {
  if (isCache(path)) return !LOCAL_SETTINGS.test(path);
  if (!isIgnored || !isKnownOutput(path)) return false;
  const written = MAY_BE_WRITTEN.exec(path);
  return !written || TOOLS_PART.test(path.slice(written.index + written[0].length - 1));
}

/** Whether a folder is another worktree of this repository. */
export function isOtherWorktree(folder: string, { commonDir }: Project): boolean {
  const pointer = kindOf(`${folder}/.git`) === "file" && /^gitdir: (.*)/.exec(readOwn(`${folder}/.git`) ?? "")?.[1];
  // Git may be set to write a relative path.
  return Boolean(pointer && resolve(folder, pointer).startsWith(`${commonDir}/worktrees/`));
}

/** Going by what is in it: installed packages, a cache, another worktree or Rutter's own state. */
export const isToolsFolder = (folder: string, project: Project): boolean =>
  nameOf(folder) === "node_modules" ||
  folder === project.stateDir ||
  FOLDER_MARKS.some((mark) => existsSync(`${folder}/${mark}`)) ||
  (isCopiedToLend(folder) && installedIn(folder) !== undefined) ||
  isOtherWorktree(folder, project);
