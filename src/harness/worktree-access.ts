// Lets an agent work in tasks' worktrees, which lie outside the project.

import { namesIn } from "../core/base/files.ts";
import type { JsonPath } from "./json-text.ts";
import type { SettingsFile } from "./settings-file.ts";

/** Told by its shape, since the project or the home folder may have moved. */
export const isWorktreesFolder = (folder: unknown): boolean =>
  /\/rutter\/worktrees(?:\/[^/]+-\w{6})?$/.test(String(folder));

/** Worktrees that were made before the project moved stay where they were, and are still worked in. */
export const isOutOfUse = (entry: unknown, folder: string | undefined): boolean =>
  entry !== folder && isWorktreesFolder(entry) && (!folder || namesIn(String(entry)).length === 0);

/** With no folder, Rutter's entry is taken out of the list. */
export function wireWorktrees(file: SettingsFile, list: JsonPath, folder: string | undefined): void {
  for (const [at, entry] of [...file.list(list).entries()].reverse())
    if (isOutOfUse(entry, folder)) file.remove([...list, at]);
  if (folder && !file.list(list).includes(folder)) file.append(list, folder);
}
