// Finds a project's folders of decision records. It writes nothing, and reads only the folders that are likely.
import { type Dirent, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { readOwn, statIfThere } from "../../../../core/base/files.ts";
import { realPath } from "../../../../core/base/real-path.ts";
import type { Project } from "../../../../core/project/project.ts";
import { isWithin } from "../../../../core/shell/paths.ts";
import { isMarkdown } from "../../markdown-files.ts";
import { isRecordFolder } from "./decisions.ts";
import { notesIn, readNotes } from "./read.ts";

const FOLDER_LIMIT = 3000;
const DEPTH_LIMIT = 6;
const SAMPLE = 3;
const NOT_ITS_OWN =
  /^(?:\.(?!adr$|docs?$|github$).*|node_modules|vendor|third[_-]party|venv|site-packages|dist|build|target|out|(?:.*[_-])?(?:tests?|fixtures?|examples?|samples?|templates?)_*|testdata)$/i;

export interface DecisionFolder {
  /** From the project's root. */
  path: string;
  records: number;
}

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Whatever its name, a folder is likely when one of its first numbered files is a record. */
async function looksLikely(folder: string, entries: Dirent[]): Promise<boolean> {
  const numbered = entries.filter(
    (one) => one.isFile() && isMarkdown(one.name) && /^(?:\d|(?:\w+-)?adr)/i.test(one.name),
  );
  for (const { name } of numbered.slice(0, SAMPLE)) {
    const file = join(folder, name);
    if ((await notesIn(readOwn(file)?.slice(0, 20_000) ?? "", file)).decisions.length > 0) return true;
  }
  return false;
}

/** What adr-tools has been told, if that is a folder of this project's. */
function declaredIn(folder: string, root: string): string[] {
  const path = resolve(folder, readOwn(join(folder, ".adr-dir"))?.trim().replaceAll("\0", "").slice(0, 250) ?? "");
  return statIfThere(path)?.isDirectory() ? [realPath(path)].filter((real) => isWithin(real, root)) : [];
}

export async function findDecisionFolders({ root }: Project): Promise<DecisionFolder[]> {
  const found = new Map<string, number>();
  const isFound = (folder: string): boolean => found.keys().some((one) => isWithin(folder, one));
  async function consider(folder: string): Promise<void> {
    // A folder that cannot be read is not one to offer.
    const notes = folder === root || isFound(folder) ? undefined : await readNotes(folder, root).catch(() => undefined);
    if (notes?.holdsRecords) found.set(folder, notes.files.flatMap(({ decisions }) => decisions).length);
  }
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    const entries = entriesIn(folder);
    const has = (name: string): boolean => entries.some((one) => one.name === name);
    if (folder !== root && has(".git")) continue;
    for (const declared of has(".adr-dir") ? declaredIn(folder, root) : []) await consider(declared);
    if (isRecordFolder(folder) || (await looksLikely(folder, entries))) await consider(folder);
    if (depth === DEPTH_LIMIT || isFound(folder)) continue;
    for (const one of entries)
      if (one.isDirectory() && !NOT_ITS_OWN.test(one.name) && queue.length < FOLDER_LIMIT)
        queue.push({ folder: join(folder, one.name), depth: depth + 1 });
  }
  return [...found]
    .map(([folder, records]) => ({ path: relative(root, folder), records }))
    .sort((a, b) => b.records - a.records);
}
