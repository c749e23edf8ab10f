import { rmSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { statIfThere, writeAtomically } from "../../../core/base/files.ts";
import { blobId } from "../../../core/project/blob.ts";
import { Drifts } from "../anchors/drift.ts";
import { anchoredBytes } from "../anchors/fingerprint.ts";
import { anchorsNamedIn, ProjectFiles } from "../anchors/infer.ts";
import { type Memory, substanceOf, type Version } from "../record.ts";
import type { MemoryView } from "../view.ts";
import { formatNote, parseNote } from "./file-format.ts";
import { TEAM_FOLDER, type TeamNote } from "./notes.ts";
import { isLinked } from "./sync.ts";

/** How far behind a teammate's clock may be. Git's history is searched for a deletion from then on. */
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** Of the files that it names or was anchored to, wherever they have moved to. */
export function blobsNow(view: MemoryView, memory: Memory): TeamNote["checked"] {
  const { project } = view.context;
  const drifts = new Drifts(view);
  const files = new ProjectFiles(project);
  const namedIn = (version: Version): string[] =>
    anchorsNamedIn(version, files).flatMap(({ kind, pattern }) => (kind === "file" ? pattern : []));
  const named = namedIn(memory);
  const dropped = namedIn(view.note(memory.id)?.memory ?? memory).filter((path) => !named.includes(path));
  const known = drifts.anchors(memory.id).filter(({ kind, pattern }) => kind === "file" && !dropped.includes(pattern));
  const paths = [...named, ...known.flatMap((anchor) => drifts.whereIs(anchor) ?? [])];
  return Object.fromEntries(
    paths.flatMap((path) => {
      const bytes = anchoredBytes(project.root, path);
      return bytes?.length ? [[path, blobId(bytes).slice(0, 12)]] : [];
    }),
  );
}

export function writeNote({ context: { project } }: MemoryView, note: TeamNote): void {
  if (isLinked(project.root))
    throw new Failure("linked_folder", `${TEAM_FOLDER} is reached through a symbolic link. Make it a folder.`);
  const text = formatNote(note);
  // What could not be read back must not take the memory's place.
  parseNote(note.memory.shared, text);
  writeAtomically(join(project.root, note.memory.shared), text);
}

function noteAsShared({ store }: MemoryView, id: string, path: string): void {
  const sql = "INSERT INTO shared VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET path = excluded.path";
  store.db.query(sql).run(id, path, new Date(Date.now() - CLOCK_SKEW_MS).toISOString());
}

/** Call inside a transaction, as with the next. Returns the file's path. */
export function share(view: MemoryView, memory: Memory): string {
  const words =
    memory.gist
      .toLowerCase()
      .match(/[a-z\d]{1,16}/g)
      ?.slice(0, 6) ?? [];
  const [earlier] = view.store.db.query("SELECT path FROM shared WHERE id = ?").values(memory.id).flat() as string[];
  const shared = earlier ?? `${TEAM_FOLDER}/${[...words, memory.id].join("-")}.md`;
  if (statIfThere(join(view.context.project.root, shared))) {
    throw new Failure("file_exists", `${shared} exists but cannot be used. Mend or delete it first.`);
  }
  noteAsShared(view, memory.id, shared);
  writeNote(view, { memory: { ...memory, shared }, checked: blobsNow(view, memory), extra: {} });
  return shared;
}

/** The private record of a memory, made or brought up to date if it is a shared one, so that its text is in the history. */
export function adopt(view: MemoryView, { shared, ...filed }: Memory): Memory {
  if (!shared) return filed;
  const own = view.store.get(filed.id);
  noteAsShared(view, filed.id, shared);
  view.store.keepAnchors(view.holderOf(filed.id), filed);
  if (own) return substanceOf(own) === substanceOf(filed) ? own : view.store.revise(own, filed);
  view.store.insert(filed);
  return filed;
}

/** Changes a private memory, or a shared one together with its file. */
export function revise(view: MemoryView, current: Memory, change: Partial<Version> & Pick<Version, "author">): Memory {
  const next = view.store.revise(adopt(view, current), change);
  const note = view.note(current.id);
  if (!note) return next;
  if (next.state === "live") {
    const isReworded = next.gist !== current.gist || next.content !== current.content;
    const now = isReworded || change.files ? blobsNow(view, next) : note.checked;
    // New anchors alone do not vouch for the files that it already had.
    const checked = isReworded
      ? now
      : Object.fromEntries(Object.entries(now).map(([path, blob]) => [path, note.checked[path] ?? blob]));
    // A pin that waits for trust stays in the file.
    const memory = { ...next, pinned: change.pinned ?? note.memory.pinned, shared: note.memory.shared };
    writeNote(view, { ...note, memory, checked });
  } else rmSync(join(view.context.project.root, note.memory.shared));
  return { ...next, shared: note.memory.shared };
}
