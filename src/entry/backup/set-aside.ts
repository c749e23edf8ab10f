import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { statIfThere } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { setAsideDir } from "../../core/store/backups/erasing.ts";
import { backupName, syncToDisk } from "../../core/store/backups/write.ts";
import type { DurableStore } from "../../core/store/durable.ts";

/** With its log, which holds the latest writes. */
export function copyAsItIs({ database, companions = [] }: DurableStore, from: string, to: string): void {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of database ? [database.file, `${database.file}-wal`, ...companions] : []) {
    if (!statIfThere(join(from, name))) continue;
    copyFileSync(join(from, name), join(to, name));
    syncToDisk(join(to, name));
  }
  syncToDisk(to);
}

/** A copy, so that the store is never absent, and so taken for new, if this process dies. Call when alone with the state. */
export function setAside(project: Project, store: DurableStore): string {
  const folder = join(setAsideDir(project), backupName(store.name));
  copyAsItIs(store, project.stateDir, folder);
  return folder;
}
