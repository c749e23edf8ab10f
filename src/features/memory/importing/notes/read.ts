// Reads a file or a folder of notes, and writes nothing.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure, messageOf } from "../../../../core/base/failure.ts";
import { namesIn, readText } from "../../../../core/base/files.ts";
import { realPath } from "../../../../core/base/real-path.ts";
import { isWithin } from "../../../../core/shell/paths.ts";
import { isNoteFile, markdownFilesUnder } from "../../markdown-files.ts";
import { type DecisionRecord, decisionsIn, isFurniture, isRecordFolder } from "./decisions.ts";
import { globsIn, lessonsIn } from "./lessons.ts";
import { type Note, pageOf } from "./page.ts";

const FILE_LIMIT = 5000;
const BYTE_LIMIT = 16 * 1024 * 1024;
const CHARACTER_LIMIT = 200_000;
const EMBEDDED_IMAGE = /data:image\/[\w+.-]+;base64,[\w+/=]+/g;
const INDEX = "MEMORY.md";
const LOADED_BY_AGENTS = /^(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?|copilot-instructions|MEMORY)\.md$/;

export interface NoteFile {
  file: string;
  /** Its path from the folder that was given. */
  name: string;
  changedAt: string;
  decisions: DecisionRecord[];
  lessons: Note[];
  globs: string[];
}

export interface Notes {
  path: string;
  files: NoteFile[];
  /** For a record that is named alone, the others in its folder, which may say that they replace it. */
  neighbours: NoteFile[];
  /** Whether most of its files are decision records. */
  holdsRecords: boolean;
  /** Files that are no notes, each with the reason. */
  leftOut: string[];
  /** Why each that could not be read was not. */
  skipped: string[];
}

export async function notesIn(text: string, file: string): Promise<Pick<NoteFile, "decisions" | "lessons" | "globs">> {
  const page = await pageOf(text);
  const [decisions, rest] = isFurniture(file) ? [[], page] : decisionsIn(page, file);
  const lessons = rest ? lessonsIn(rest, basename(file) === INDEX) : [];
  return { decisions, lessons, globs: globsIn(page) };
}

async function readFile(file: string, name: string): Promise<NoteFile> {
  const text = readText(file, { limit: BYTE_LIMIT })?.replace(EMBEDDED_IMAGE, "image") ?? "";
  if (text.length > CHARACTER_LIMIT)
    throw new Failure("too_large", `${file} has over 200,000 characters. Put it in a knowledge base instead.`);
  if (text.includes("\0")) throw new Failure("not_utf8", `${file} is not UTF-8 text. Save it as UTF-8.`);
  return { file, name, changedAt: statSync(file).mtime.toISOString(), ...(await notesIn(text, file)) };
}

async function readFolder(notes: Notes, root: string): Promise<void> {
  const { path, leftOut, skipped } = notes;
  const names = markdownFilesUnder(path, isNoteFile).sort();
  if (names.length === 0) throw new Failure("bad_import", `${path} holds neither a Zikaron store nor Markdown files.`);
  if (names.length > FILE_LIMIT)
    throw new Failure("too_large", `${path} holds over 5,000 Markdown files. Make it a knowledge base instead.`);
  const read: NoteFile[] = [];
  for (const name of names) {
    const file = join(path, name);
    try {
      if (LOADED_BY_AGENTS.test(basename(name))) leftOut.push(`${name}: the agent loads it already`);
      // A clone could otherwise have any file of the person's read into its memories.
      else if (![path, root].some((folder) => isWithin(realPath(file), folder)))
        leftOut.push(`${name}: it links to a file elsewhere`);
      else read.push(await readFile(file, name));
    } catch (error) {
      skipped.push(messageOf(error));
    }
  }
  const pages = read.filter(({ file }) => !isFurniture(file));
  notes.holdsRecords = pages.filter(({ decisions }) => decisions.length > 0).length * 2 > pages.length;
  for (const one of read) {
    const isAside = notes.holdsRecords || (isFurniture(one.file) && isRecordFolder(dirname(one.file)));
    if (isAside && one.decisions.length === 0) leftOut.push(`${one.name}: it is no decision record`);
    else notes.files.push(one);
  }
}

async function neighboursOf(file: string): Promise<NoteFile[]> {
  const names = namesIn(dirname(file)).filter((name) => isNoteFile(name) && name !== basename(file));
  const read = await Promise.allSettled(names.map((name) => readFile(join(dirname(file), name), name)));
  return read.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
}

/** A file that is named is read whatever it is. */
export async function readNotes(given: string, root: string): Promise<Notes> {
  const path = realPath(given);
  const notes: Notes = { path, files: [], neighbours: [], holdsRecords: false, leftOut: [], skipped: [] };
  if (statSync(path).isDirectory()) await readFolder(notes, root);
  else {
    const one = await readFile(path, basename(path));
    notes.files.push(one);
    if (one.decisions.length > 0) notes.neighbours = await neighboursOf(path);
  }
  for (const { name, decisions, lessons } of notes.files)
    if (decisions.length + lessons.length === 0) notes.leftOut.push(`${name}: it holds no text`);
  return notes;
}

/** How many memories an import of it would make or update. */
export async function countNotes(folder: string, root: string): Promise<number> {
  return (await readNotes(folder, root)).files.flatMap(({ decisions, lessons }) => [...decisions, ...lessons]).length;
}
