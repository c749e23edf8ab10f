// Which stores have lost writes. Every command, tool and session start asks, so this loads no feature.

import { constants } from "bun:sqlite";
import { namesIn, statIfThere } from "../base/files.ts";
import { personalBeside } from "../project/personal.ts";
import type { Project } from "../project/project.ts";
import { uriWithoutWriting } from "./database.ts";
import { openConnectionTo } from "./open.ts";
import { bePresent } from "./presence.ts";
import { Database } from "./sqlite.ts";
import {
  type Loss,
  lossBetween,
  MARKS_FOLDER,
  markPath,
  notedLoss,
  type Progress,
  progressOf,
  readMark,
} from "./write-marks.ts";

/** For a process that stays: a store whose files are as they were is not opened again. */
const seen = new Map<string, { files: string; progress: Progress }>();

function readProgress(path: string): Progress {
  try {
    using db = new Database(path, { readwrite: true });
    return progressOf(db);
  } catch (error) {
    using db = new Database(uriWithoutWriting(path, error), constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI);
    return progressOf(db);
  }
}

function progressAt(path: string): Progress | undefined {
  const [main, log] = [path, `${path}-wal`].map(statIfThere);
  if (!main?.size) return undefined;
  const open = openConnectionTo(path);
  if (open) return progressOf(open);
  const files = [main.ino, main.size, main.mtimeMs, log?.size && [log.size, log.mtimeMs]].join();
  const known = seen.get(path);
  const progress =
    known?.files === files && known.progress.writes === readMark(path)?.writes ? known.progress : readProgress(path);
  seen.set(path, { files, progress });
  return progress;
}

export function lossOf({ stateDir }: Project, file: string): Loss | undefined {
  const path = `${stateDir}/${file}`;
  if (!statIfThere(markPath(path))) return undefined;
  try {
    using _presence = bePresent(stateDir, 0);
    // The mark is read first, so that the store is at least as new.
    return notedLoss(path) ?? lossBetween(readMark(path), progressAt(path));
  } catch {
    // A store that is damaged or out of reach is reported by whatever needs it.
    return undefined;
  }
}

export const lossText = (file: string, { left }: Loss): string =>
  `${file} has ${left === null ? "been deleted or emptied" : "lost its latest writes"}.`;

function warningsAbout(project: Project): string[] {
  const files = namesIn(`${project.stateDir}/${MARKS_FOLDER}`).filter((name) => name.endsWith(".db"));
  return files.flatMap((file) => {
    const loss = lossOf(project, file);
    return loss
      ? `${project.isPersonal ? "Your personal " : ""}${lossText(file, loss)} Run \`rutter doctor --fix\` to bring back what the backups hold.`
      : [];
  });
}

export const lossWarnings = (project: Project): string[] =>
  [project, personalBeside(project) ?? []].flat().flatMap(warningsAbout);
