// Turns the notes that were read into records, each tied to the memory that an earlier import made of it.
import { basename, dirname, resolve } from "node:path";
import { statIfThere } from "../../../../core/base/files.ts";
import type { Project } from "../../../../core/project/project.ts";
import { redact } from "../../../../core/secrets/redaction.ts";
import { isWithin } from "../../../../core/shell/paths.ts";
import { type Memory, newId, type Version } from "../../record.ts";
import type { MemoryStore } from "../../store.ts";
import type { Foreign } from "../foreign.ts";
import { erasedNotes, fileKeyOf, fitted, isFromNote } from "./keys.ts";
import type { Note } from "./page.ts";
import type { NoteFile, Notes } from "./read.ts";
import { type Placed, successorsAmong } from "./succession.ts";

const OWNS: Foreign["owns"] = [["gist", "content"], ["kind"], ["files"], ["state", "superseded_by", "reason"]];

interface Entry {
  source: NoteFile;
  note: Note | Placed;
  key: string;
  id: string;
}

const isRecord = (note: Note | Placed): note is Placed => "standing" in note;

/** Earlier releases had the file's bare name in the key, and its whole path in the id. */
function updateKeys(store: MemoryStore, { files }: Notes, project: Project): void {
  const byName = Map.groupBy(files, ({ file }) => basename(file));
  for (const { id, key } of store.where("key IS NOT NULL") as (Memory & { key: string })[]) {
    const [name = ""] = key.split("#");
    const source = byName.get(name)?.find(({ file }) => newId(`${dirname(file)}/${key}`) === id);
    if (source) store.rekey(id, fitted(fileKeyOf(project, source.file) + key.slice(name.length)));
  }
}

/** Those from a file that was read, or that is gone from the folder. */
function importedBefore(store: MemoryStore, { path, files }: Notes, project: Project): Memory[] {
  const read = new Set(files.map(({ file }) => fileKeyOf(project, file)));
  return store.where("key IS NOT NULL").filter((memory) => {
    const [key = ""] = memory.key?.split("#") ?? [];
    const file = resolve(project.root, key.replaceAll("%23", "#"));
    return read.has(key) || (isFromNote(memory) && isWithin(file, path) && !statIfThere(file));
  });
}

/**
 * Gives each entry the id of the memory that had its text, as after a move or a new heading, or else of the one with its
 * key. Returns the memories that no note is left for.
 */
function identify(store: MemoryStore, entries: Entry[], earlier: Memory[]): Memory[] {
  const free = new Set(earlier);
  const versionsOf = (memory: Memory): Version[] => [...store.earlierVersions(memory.id), memory];
  const texts = new Map(earlier.map((memory) => [memory, versionsOf(memory).map(({ content }) => content)]));
  const byKey = Map.groupBy(earlier, ({ key }) => key);
  const byText = Map.groupBy(
    earlier,
    (memory) => versionsOf(memory).findLast(({ author }) => author === "import")?.content,
  );
  const choices = [
    (entry: Entry, text: string) => byKey.get(entry.key)?.filter((memory) => texts.get(memory)?.includes(text)),
    (_: Entry, text: string) => byText.get(text),
    (entry: Entry) => byKey.get(entry.key),
  ];
  let waiting = entries.map((entry) => ({ entry, text: redact(entry.note.content) }));
  for (const choose of choices) {
    waiting = waiting.filter(({ entry, text }) => {
      const memory = choose(entry, text)?.find((one) => free.has(one));
      if (!memory) return true;
      free.delete(memory);
      entry.id = memory.id;
      if (memory.key !== entry.key) store.rekey(memory.id, entry.key);
      return false;
    });
  }
  return [...free];
}

function stateOf(record: Placed, successor: Entry | undefined, isStored: boolean): Partial<Version> {
  if (successor && isStored) return { state: "superseded", superseded_by: successor.id };
  if (record.standing === "superseded" || record.standing === "not in force")
    return { state: "retired", reason: `Its record says: ${record.status}` };
  return successor ? { state: "retired", reason: `It is superseded by ${successor.source.name}.` } : {};
}

const entriesIn = (files: NoteFile[], project: Project): Entry[] =>
  files.flatMap((source) =>
    [...source.lessons, ...source.decisions.map((record) => ({ ...record, file: source.file }))].map((note) => {
      return { source, note, key: fitted(fileKeyOf(project, source.file) + redact(note.label)), id: newId() };
    }),
  );

interface Records extends Pick<Foreign, "records" | "owns"> {
  /** The memories whose notes are no longer there. */
  gone: Memory[];
  /** The files with a note that was erased here. */
  erased: Set<string>;
}

/** Call inside the transaction that merges them. */
export function recordsOf(store: MemoryStore, notes: Notes, project: Project): Records {
  updateKeys(store, notes, project);
  const entries = entriesIn(notes.files, project);
  const gone = identify(store, entries, importedBefore(store, notes, project));
  const wasErased = erasedNotes(project);
  const { erased = [], kept = [] } = Object.groupBy(entries, ({ id, key, source, note }) =>
    wasErased(key, newId(source.file + note.label)) && !store.get(id) ? "erased" : "kept",
  );
  const neighbours = entriesIn(notes.neighbours, project);
  for (const entry of neighbours) entry.id = store.where("key = ?", entry.key)[0]?.id ?? entry.id;
  const byNote = new Map([...entries, ...neighbours].map((entry) => [entry.note, entry]));
  const successors = successorsAmong([...byNote.keys()].filter(isRecord));

  function decisionFields(record: Placed): Record<string, unknown> {
    const newer = successors.get(record);
    const successor = newer && byNote.get(newer);
    const isStored = successor !== undefined && (kept.includes(successor) || store.get(successor.id) !== undefined);
    return {
      kind: "decision",
      ...stateOf(record, successor, isStored),
      ...(record.date && { created_at: record.date }),
    };
  }
  const records = kept.map(({ source, note, key, id }) => ({
    place: `${source.name}${redact(note.label)}: `,
    fields: {
      ...{ id, key, gist: note.gist, content: note.content, files: source.globs, created_at: source.changedAt },
      // They were written to be kept, so consolidation has nothing to do with them.
      tier: "long_term",
      ...(isRecord(note) && decisionFields(note)),
    },
  }));
  return { records, owns: OWNS, gone, erased: new Set(erased.map(({ source }) => source.name)) };
}
