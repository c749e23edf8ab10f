// Lets an agent work in tasks' worktrees, which lie outside the project.

import type { JsonPath } from "./json-text.ts";
import type { SettingsFile } from "./settings-file.ts";

/** Told by its shape, since the project or the home folder may have moved. */
export const isWorktreesFolder = (folder: unknown): boolean =>
  /\/rutter\/worktrees(?:\/[^/]+-\w{6})?$/.test(String(folder));

/** With no folder, Rutter's entry is taken out of the list. */
export function wireWorktrees(file: SettingsFile, list: JsonPath, folder: string | undefined): void {
  for (const [at, entry] of [...file.list(list).entries()].reverse())
    if (entry !== folder && isWorktreesFolder(entry)) file.remove([...list, at]);
  if (folder && !file.list(list).includes(folder)) file.append(list, folder);
}
