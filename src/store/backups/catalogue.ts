// Which backups belong to a project: those in its state, and those that any clone of its repository left in the user's folder.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { sha256 } from "../../base/digest.ts";
import { Failure } from "../../base/failure.ts";
import { namesIn, readText, writeAtomically } from "../../base/files.ts";
import { userStateDir } from "../../base/user-dirs.ts";
import { git, SLOW } from "../../project/git.ts";
import { bestEffort } from "../../project/log.ts";
import type { Project } from "../../project/project.ts";
import { hasState } from "../../project/state.ts";
import { tryLock } from "../lock.ts";
import { type Backup, type Lineage, readBackup } from "./manifest.ts";
import { ownBackupsDir, UNFINISHED } from "./write.ts";

const NoteSchema = v.fallback(
  v.pipe(v.string(), v.parseJson(), v.object({ clone: v.string(), first_commit: v.optional(v.string()) })),
  () => ({ clone: crypto.randomUUID() }),
);

export const userBackupsDir = (): string => join(userStateDir(), "backups");

/** The same over SSH and HTTPS, with or without credentials. */
const plainAddress = (url: string): string =>
  url
    .trim()
    .replace(/^(?:\w[\w+]*:\/\/)?(?:[^/]*@)?/, "")
    .replace(/:(?:\d+\/)?/, "/")
    .replace(/(?:\.git)?\/*$/, "")
    .toLowerCase();

/** The first commit is noted, since finding it walks the whole history. */
export function lineageOf(project: Project): Lineage {
  const ask = (...args: string[]): string | undefined =>
    (project.commonDir && bestEffort(project, "lineage", () => git(project.root, args, SLOW).stdout.trim())) ||
    undefined;
  const path = join(project.stateDir, "clone.json");
  const before = readText(path);
  const note: { clone: string; first_commit?: string } = v.parse(NoteSchema, before);
  note.first_commit ??= ask("rev-list", "--ignore-missing", "--first-parent", "--max-parents=0", "HEAD", "--");
  const text = JSON.stringify(note);
  if (text !== before && hasState(project)) bestEffort(project, "lineage", () => writeAtomically(path, text, 0o600));
  const origin = ask("config", "--get", "remote.origin.url");
  return { clone: note.clone, marks: [note.first_commit ?? [], origin ? sha256(plainAddress(origin)) : []].flat() };
}

/** A copied project has its original's id, and must not rotate its copies away. */
export const seriesDir = ({ stateDir }: Project, { clone }: Lineage): string =>
  join(userBackupsDir(), sha256(`${clone} ${stateDir}`).slice(0, 16));

export function backupsIn(folder: string): Backup[] {
  return namesIn(folder).flatMap((name) => {
    try {
      return name.endsWith(UNFINISHED) ? [] : readBackup(join(folder, name));
    } catch {
      return [];
    }
  });
}

export const newestFirst = (backups: Backup[]): Backup[] => backups.toSorted((a, b) => b.at.localeCompare(a.at));

export const seriesDirs = (): string[] => namesIn(userBackupsDir()).map((name) => join(userBackupsDir(), name));

export type Found = Backup & { isOwn: boolean };

/** Newest first. */
export function backupsOf(project: Project): Found[] {
  const outside = seriesDirs().flatMap(backupsIn);
  const own = outside.length > 0 ? lineageOf(project) : undefined;
  const isKin = ({ lineage, project: path }: Backup): boolean =>
    lineage?.clone === own?.clone ||
    (lineage?.marks.length ? lineage.marks.some((mark) => own?.marks.includes(mark)) : path === project.mainRoot);
  return newestFirst([...backupsIn(ownBackupsDir(project)), ...outside.filter(isKin)]).map((backup) => ({
    ...backup,
    isOwn: !outside.includes(backup) || backup.lineage?.clone === own?.clone,
  }));
}

/** Held to write, rotate, restore or erase, so that a copy which was begun before an erase cannot outlast it. */
export function lockBackups(project: Project, patienceMs = 60_000): Disposable {
  mkdirSync(ownBackupsDir(project), { recursive: true, mode: 0o700 });
  const lock = tryLock(join(ownBackupsDir(project), "lock"), patienceMs);
  if (!lock) throw new Failure("store_busy", "Another process is making or restoring a backup. Try again.");
  return lock;
}
