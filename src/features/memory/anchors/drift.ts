// Holds anchors against this worktree's files.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import { once } from "../../../core/base/once.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { endingOf, nameOf } from "../../../core/shell/paths.ts";
import type { Drift, Marked, Memory, Summary } from "../record.ts";
import type { MemoryView } from "../view.ts";
import { anchoredBytes, Present } from "./fingerprint.ts";
import { ProjectFiles } from "./infer.ts";
import { allAnchors } from "./lookup.ts";
import { type Anchor, anchorsOf, baselineOf, folderOf, saveAnchor, settleAnchors } from "./table.ts";

const BASELINES_KEPT = 8;
const RENAME_CANDIDATES = 40;
const FILES_HELD = 200;
/** As with git, a file that is at least half the same is the same file. */
const RENAMED_WITHIN = 0.55;

const stemOf = (path: string): string => nameOf(path).split(".")[0] as string;

export class Drifts {
  private readonly root: string;
  private readonly files: ProjectFiles;
  private readonly read = new Map<string, Present | undefined>();

  /** Last changed first. */
  private readonly changes = once(() => {
    const all = this.files
      .all()
      .map((path) => ({ path, at: lstatSync(join(this.root, path), { throwIfNoEntry: false })?.ctimeMs ?? -1 }))
      .sort((a, b) => b.at - a.at);
    const byStem = Map.groupBy(all, ({ path }) => stemOf(path));
    return { all, byStem, byEnding: Map.groupBy(all, ({ path }) => endingOf(path)) };
  });

  constructor(private readonly view: MemoryView) {
    this.root = view.context.project.root;
    this.files = new ProjectFiles(view.context.project);
    settleAnchors(view);
  }

  of({ id, state }: Summary): Drift[] {
    return state === "live" ? this.anchors(id).flatMap((anchor) => this.driftOf(anchor) ?? []) : [];
  }

  mark<T extends Summary>(memory: T): Marked<T> {
    return { ...memory, stale: this.of(memory) };
  }

  anchors(id: string): Anchor[] {
    return anchorsOf(this.view.store, this.view.holderOf(id));
  }

  /** Where an anchor's file is in this worktree, following a rename. Undefined when it is gone. */
  whereIs(anchor: Anchor): string | undefined {
    if (anchor.kind === "command") return anchor.pattern;
    if (anchor.kind !== "file") return statIfThere(folderOf(this.root, anchor.pattern)) && anchor.pattern;
    return (
      anchor.paths.find((path) => this.present(path)) ??
      bestEffort(this.files.project, "renames", () => this.follow(anchor))
    );
  }

  /** Looks for every anchored file that is missing, so that touching its new name shows the memory. */
  followRenames(budgetMs: number): void {
    const giveUpAt = Date.now() + budgetMs;
    const isMissing = (path: string): boolean => !statIfThere(join(this.root, path));
    for (const { holder, id, kind, paths } of allAnchors(this.view.store)) {
      if (Date.now() > giveUpAt) return;
      if (kind !== "file" || holder !== this.view.holderOf(id) || !paths.every(isMissing)) continue;
      for (const anchor of this.anchors(id)) this.whereIs(anchor);
    }
  }

  /** Takes the files as they are now for true as well. Other branches keep the states that they were true in. */
  confirm(memory: Memory): void {
    const confirmed = this.anchors(memory.id).flatMap((anchor) => {
      if (!this.driftOf(anchor)) return [];
      const now = baselineOf(this.root, anchor.kind, this.whereIs(anchor) ?? anchor.pattern, memory);
      return { ...anchor, baselines: [...anchor.baselines, now].slice(-BASELINES_KEPT) };
    });
    this.view.store.write(() => {
      for (const anchor of confirmed) saveAnchor(this.view.store, anchor);
    });
  }

  driftOf(anchor: Anchor): Drift | undefined {
    const path = this.whereIs(anchor);
    if (!path) return anchor.baselines.includes(null) ? undefined : { path: anchor.pattern, state: "gone" };
    const known = anchor.baselines.filter((baseline) => baseline !== null);
    const now = anchor.kind === "file" && this.present(path);
    return now && known.length > 0 && known.every((then) => now.differsFrom(then))
      ? { path, state: "changed" }
      : undefined;
  }

  private present(path: string): Present | undefined {
    if (!this.read.has(path)) {
      if (this.read.size >= FILES_HELD) this.read.clear();
      const bytes = anchoredBytes(this.root, path);
      this.read.set(path, bytes && new Present(path, bytes));
    }
    return this.read.get(path);
  }

  /** A move sets a file's change time, so the new name is among the files changed since, with or without `git mv`. */
  private follow(anchor: Anchor): string | undefined {
    const then = anchor.baselines.at(-1);
    if (!then || then.sample.length === 0) return undefined;
    const { all, byStem, byEnding } = this.changes();
    const [namesakes = [], ending] = [byStem.get(stemOf(anchor.pattern)), endingOf(anchor.pattern)];
    const likeliestFirst = [
      namesakes.filter(({ path }) => endingOf(path) === ending),
      namesakes,
      byEnding.get(ending) ?? [],
      all,
    ];
    const [best] = [...new Set(likeliestFirst.flatMap((files) => files.slice(0, RENAME_CANDIDATES)))]
      .filter(({ at }) => at >= then.at - 20)
      .slice(0, RENAME_CANDIDATES)
      .map(({ path }) => ({ path, distance: this.present(path)?.distanceFrom(then) ?? 1 }))
      .sort((a, b) => a.distance - b.distance);
    if (!best || best.distance > RENAMED_WITHIN) return undefined;
    anchor.paths.push(best.path);
    bestEffort(this.files.project, "renames", () => this.view.store.write(() => saveAnchor(this.view.store, anchor)));
    return best.path;
  }
}
