// Which backups belong to a project: those in its state, and those that any clone of its repository left in the user's folder.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { sha256 } from "../../base/digest.ts";
import { Failure } from "../../base/failure.ts";
import { namesIn, readOwn, statIfThere, writeAtomically } from "../../base/files.ts";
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
const addressDigest = (url: string): string =>
  sha256(
    url
      .trim()
      .replace(/^(?:\w[\w+]*:\/\/)?(?:[^/]*@)?/, "")
      .replace(/:(?:\d+\/)?/, "/")
      .replace(/\/*(?:\.git)?\/*$/, "")
      .toLowerCase(),
  );

/** The first commit is noted, since finding it walks the whole history. */
export function lineageOf(project: Project): Lineage {
  const ask = (...args: string[]): string | undefined =>
    (project.commonDir && bestEffort(project, "lineage", () => git(project.root, args, SLOW).stdout.trim())) ||
    undefined;
  const path = join(project.stateDir, "clone.json");
  const before = readOwn(path);
  const note: Lineage = v.parse(NoteSchema, before);
  note.first_commit ??= ask("rev-list", "--ignore-missing", "--first-parent", "--max-parents=0", "HEAD", "--");
  const text = JSON.stringify(note);
  if (text !== before && hasState(project)) bestEffort(project, "lineage", () => writeAtomically(path, text, 0o600));
  const origin = ask("config", "--get", "remote.origin.url");
  return { ...note, origin: origin && addressDigest(origin) };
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

export const newestFirst = <Some extends Backup>(backups: Some[]): Some[] =>
  backups.toSorted((a, b) => b.at.localeCompare(a.at));

export const seriesDirs = (): string[] => namesIn(userBackupsDir()).map((name) => join(userBackupsDir(), name));

export type Found = Backup & { isOwn: boolean };

/** Two projects that began from one template share a first commit, but not an origin. */
function isKin({ lineage: other, project: path }: Backup, own: Lineage, { mainRoot }: Project): boolean {
  if (other?.clone === own.clone || own.origin === addressDigest(path) || other?.origin === addressDigest(mainRoot))
    return true;
  if (other?.origin && own.origin) return other.origin === own.origin;
  return other?.first_commit ? other.first_commit === own.first_commit : path === mainRoot;
}

/** Newest first. */
export function backupsOf(project: Project): Found[] {
  const inside = backupsIn(ownBackupsDir(project)).map((backup) => ({ ...backup, isOwn: true }));
  const all = seriesDirs().flatMap(backupsIn);
  if (all.length === 0) return newestFirst(inside);
  const own = lineageOf(project);
  // With the same id elsewhere, this project has moved from there, unless that one is still there.
  const isOwn = ({ lineage, project: path }: Backup): boolean =>
    lineage?.clone === own.clone && (path === project.mainRoot || !statIfThere(path));
  const outside = all
    .filter((backup) => isKin(backup, own, project))
    .map((backup) => ({ ...backup, isOwn: isOwn(backup) }));
  return newestFirst([...inside, ...outside]);
}

/** Held to write, rotate, restore or erase, so that a copy which was begun before an erase cannot outlast it. */
export function lockBackups(project: Project, patienceMs = 60_000): Disposable {
  mkdirSync(ownBackupsDir(project), { recursive: true, mode: 0o700 });
  const lock = tryLock(join(ownBackupsDir(project), "lock"), patienceMs);
  if (!lock) throw new Failure("store_busy", "Another process is making or restoring a backup. Try again.");
  return lock;
}
