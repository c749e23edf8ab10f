import { join } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { fixedPart, nameOf } from "../../../core/shell/paths.ts";
import type { Memory } from "../record.ts";
import { AS_WRITTEN, holderOfText, type MemoryStore } from "../store.ts";
import { noteWith, type TeamNote } from "../team/notes.ts";
import type { MemoryView } from "../view.ts";
import { anchoredBytes, type Fingerprint, fingerprint, Present } from "./fingerprint.ts";
import { anchorsNamedIn, type Named, ProjectFiles } from "./infer.ts";
import { isBlob, PastFiles } from "./past-files.ts";

/** A state of the file in which the memory was held to be true. Null stands for its not being there. */
export type Baseline = (Fingerprint & { at: number }) | null;

export interface Anchor extends Named {
  holder: string;
  id: string;
  /** The pattern, then each place that its file was found to have moved to in some worktree. */
  paths: string[];
  baselines: Baseline[];
}

export type AnchorRow = Omit<Anchor, "paths" | "baselines"> & Record<"paths" | "baselines", string>;

export const parsedAnchor = (row: AnchorRow): Anchor => ({
  ...row,
  paths: JSON.parse(row.paths),
  baselines: JSON.parse(row.baselines),
});

export const anchorsOf = ({ db }: MemoryStore, holder: string): Anchor[] =>
  db.query<AnchorRow, [string]>("SELECT * FROM anchor WHERE holder = ?").all(holder).map(parsedAnchor);

export function saveAnchor({ db }: MemoryStore, { holder, id, kind, pattern, paths, baselines }: Anchor): void {
  db.query("REPLACE INTO anchor VALUES (?, ?, ?, ?, ?, ?)").run(
    holder,
    id,
    kind,
    pattern,
    JSON.stringify(paths),
    JSON.stringify(baselines),
  );
}

/** A folder or a glob is watched only for its folder still being there. */
export const folderOf = (root: string, pattern: string): string => fixedPart(`${root}/${pattern.replace("{", "*")}`);

/** For a file that has been written since, and whose earlier content is lost. Any content differs from it. */
const UNKNOWN: Baseline = { digest: "", sample: [], keys: [], at: 0 };

const baselineFrom = (path: string, bytes: Uint8Array, { gist, content }: Memory, at = 0): Baseline => ({
  ...fingerprint(path, bytes, `${gist}\n${content}`),
  at,
});

/** As things are now. */
export function baselineOf(root: string, kind: Named["kind"], path: string, memory: Memory): Baseline {
  const exists = kind === "command" || statIfThere(folderOf(root, path));
  const bytes = kind === "file" ? anchoredBytes(root, path) : exists && new Uint8Array();
  return bytes ? baselineFrom(path, bytes, memory, Date.now()) : null;
}

/** A restored text has a new time, but is as old as its first version. */
function writtenAt(store: MemoryStore, memory: Memory): number {
  const holder = holderOfText(memory.id, memory);
  const versions = [...store.earlierVersions(memory.id), memory];
  const same = versions.filter((version) => holderOfText(memory.id, version) === holder);
  return Math.min(...same.map(({ updated_at }) => Date.parse(updated_at)));
}

/** A shared memory was true of the file as its writer had it. Git may never have been given that. */
function sharedBaselines(
  root: string,
  past: PastFiles,
  note: TeamNote,
  path: string,
  blob: string,
  kept?: Anchor,
): Baseline[] {
  const now = anchoredBytes(root, path);
  const exact = now && isBlob(now, blob) ? now : past.blob(blob);
  if (!exact && kept) return kept.baselines;
  const then = exact ?? past.committedWith(note.memory.shared, path);
  return [then ? baselineFrom(path, then, note.memory) : UNKNOWN];
}

function baselineAt(root: string, past: PastFiles, time: number, path: string, memory: Memory): Baseline {
  const now = anchoredBytes(root, path);
  if (now?.length === 0 || !past.isWrittenSince(path, time)) return baselineOf(root, "file", path, memory);
  const then = past.at(time, path);
  return then ? baselineFrom(path, then, memory) : now ? UNKNOWN : null;
}

/** Of memories that are merged, a stale one decides. With none stale, all that they say is true of the file as it is. */
function decisive(root: string, path: string, anchors: Anchor[]): Anchor | undefined {
  const bytes = anchors.length > 1 && anchoredBytes(root, path);
  if (!bytes) return anchors[0];
  const now = new Present(path, bytes);
  return anchors.find(({ baselines }) => baselines.every((then) => then && now.differsFrom(then)));
}

function workOut(view: MemoryView, files: ProjectFiles, past: PastFiles, holder: string, inherits: string[]): Anchor[] {
  const { store } = view;
  const { root } = view.context.project;
  const note = noteWith(store, holder);
  const memory = note?.memory ?? store.get(holder);
  if (!memory) return [];
  const inherited = inherits.flatMap((one) =>
    anchorsOf(store, one === AS_WRITTEN ? holderOfText(memory.id, memory) : one),
  );
  const earlier = [...inherited, ...anchorsOf(store, holder)];
  const checked = new Map(Object.entries(note?.checked ?? {}));
  // A file that has moved or gone since can no longer be inferred.
  const text = `${memory.gist} ${memory.content}`;
  const stillMentioned = earlier.filter(
    ({ kind, pattern }) =>
      (kind === "file" ? text.includes(nameOf(pattern)) : kind === "folder" && text.includes(pattern)) &&
      !statIfThere(join(root, pattern)),
  );
  const filed = [...checked.keys()].map((pattern): Named => ({ kind: "file", pattern }));
  return [...anchorsNamedIn(memory, files), ...stillMentioned, ...filed].map(({ kind, pattern }) => {
    const isSame = (anchor: Anchor): boolean => anchor.kind === kind && anchor.pattern === pattern;
    const paths = earlier.find(isSame)?.paths ?? [pattern];
    const place = paths.find((path) => statIfThere(join(root, path))) ?? pattern;
    const kept = decisive(root, place, inherited.filter(isSame));
    const blob = checked.get(pattern);
    const isOld = kind === "file" && !note && inherits.includes(AS_WRITTEN);
    const baselines =
      note && blob
        ? sharedBaselines(root, past, note, place, blob, kept)
        : (kept?.baselines ?? [
            isOld
              ? baselineAt(root, past, writtenAt(store, memory), place, memory)
              : baselineOf(root, kind, place, memory),
          ]);
    return { holder, id: memory.id, kind, pattern, paths, baselines };
  });
}

/** Works out the anchors of what was written or pulled since. It follows the write, whose commit must not wait on git. */
export function settleAnchors(view: MemoryView): void {
  const { store, context } = view;
  const sql = "SELECT holder, inherits FROM anchor_todo";
  const waiting = store.db.query(sql).values() as [string, string][];
  if (waiting.length === 0) return;
  bestEffort(context.project, "anchors", () => {
    const [files, past] = [new ProjectFiles(context.project), new PastFiles(context.project)];
    // Another worktree's file waits until that worktree, or one that agrees with it, is used.
    const here = new Set(view.team.files.values().map(({ digest }) => digest));
    const own = waiting.filter(([holder]) => here.has(holder) || !noteWith(store, holder));
    const found = own.map(([holder, inherits]) => ({
      holder,
      anchors: workOut(view, files, past, holder, JSON.parse(inherits)),
    }));
    if (found.length === 0) return;
    store.write(() => {
      for (const { holder, anchors } of found) {
        store.db.query("DELETE FROM anchor_todo WHERE holder = ?").run(holder);
        store.db.query("DELETE FROM anchor WHERE holder = ?").run(holder);
        for (const anchor of anchors) saveAnchor(store, anchor);
      }
    });
  });
}
