import { join } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import { blobId } from "../../../core/project/blob.ts";
import { git } from "../../../core/project/git.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { fixedPart, nameOf } from "../../../core/shell/paths.ts";
import type { Memory } from "../record.ts";
import type { MemoryStore } from "../store.ts";
import { noteWith } from "../team/notes.ts";
import type { MemoryView } from "../view.ts";
import { anchoredBytes, type Fingerprint, fingerprint } from "./fingerprint.ts";
import { anchorsNamedIn, type Named, ProjectFiles } from "./infer.ts";

/** A state of the file in which the memory was held to be true. Null stands for its not being there. */
export type Baseline = (Fingerprint & { at: number }) | null;

export interface Anchor extends Named {
  holder: string;
  id: string;
  /** The pattern, then each place that its file was found to have moved to in some worktree. */
  paths: string[];
  baselines: Baseline[];
}

export function anchorsOf({ db }: MemoryStore, holder: string): Anchor[] {
  const rows = db.query("SELECT * FROM anchor WHERE holder = ?").all(holder) as (Anchor &
    Record<"paths" | "baselines", string>)[];
  return rows.map((row) => ({ ...row, paths: JSON.parse(row.paths), baselines: JSON.parse(row.baselines) }));
}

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

function storedBlob(root: string, blob: string): Uint8Array | undefined {
  try {
    return Buffer.from(git(root, ["cat-file", "blob", blob]).stdout);
  } catch {
    return undefined;
  }
}

export function baselineOf(
  root: string,
  kind: Named["kind"],
  path: string,
  { gist, content }: Memory,
  blob?: string,
): Baseline {
  const exists = kind === "command" || statIfThere(folderOf(root, path));
  let bytes = kind === "file" ? anchoredBytes(root, path) : exists && new Uint8Array();
  // A shared memory was true of the file as its writer had it. Git may never have been given that.
  if (blob && !(bytes && blobId(bytes).startsWith(blob))) {
    bytes = storedBlob(root, blob) ?? bytes;
  }
  return bytes ? { ...fingerprint(path, bytes, `${gist}\n${content}`), at: blob ? 0 : Date.now() } : null;
}

function workOut({ store, context }: MemoryView, files: ProjectFiles, holder: string, inherits: string[]): Anchor[] {
  const { root } = context.project;
  const note = noteWith(store, holder);
  const memory = note?.memory ?? store.get(holder);
  if (!memory) return [];
  const earlier = [...inherits, holder].flatMap((other) => anchorsOf(store, other));
  const checked = new Map(Object.entries(note?.checked ?? {}));
  // A file that has moved or gone since can no longer be inferred.
  const text = `${memory.gist} ${memory.content}`;
  const stillMentioned = earlier.filter(
    ({ kind, pattern }) => kind === "file" && text.includes(nameOf(pattern)) && !statIfThere(join(root, pattern)),
  );
  const filed = [...checked.keys()].map((pattern): Named => ({ kind: "file", pattern }));
  return [...anchorsNamedIn(memory, files), ...stillMentioned, ...filed].map(({ kind, pattern }) => {
    const same = earlier.find((anchor) => anchor.kind === kind && anchor.pattern === pattern);
    const paths = same?.paths ?? [pattern];
    const place = paths.find((path) => statIfThere(join(root, path))) ?? pattern;
    const baselines =
      same && inherits.includes(same.holder)
        ? same.baselines
        : [baselineOf(root, kind, place, memory, checked.get(pattern))];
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
    const files = new ProjectFiles(context.project);
    // Another worktree's file waits until that worktree, or one that agrees with it, is used.
    const here = new Set(view.team.files.values().map(({ digest }) => digest));
    const own = waiting.filter(([holder]) => here.has(holder) || !noteWith(store, holder));
    const found = own.map(([holder, inherits]) => ({
      holder,
      anchors: workOut(view, files, holder, JSON.parse(inherits)),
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
