// Finds the anchors that a call meets without a look at the rest, however many there are.

import type { Database } from "bun:sqlite";
import { anchored, fitsGlob } from "../../../core/base/globs.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Context } from "../../../core/operation/context.ts";
import { asGlob, hasWildcard, isWithin, nameOf } from "../../../core/shell/paths.ts";
import { databaseCache } from "../../../core/store/database.ts";
import { MEMORY_STORE } from "../schema.ts";
import { openMemory } from "../store.ts";
import type { Anchor } from "./table.ts";

export type AnchorPlace = Pick<Anchor, "holder" | "id" | "kind" | "paths">;

/** Without the baselines, which are most of the table, or the anchors of earlier texts. */
export function allAnchors({ db }: { db: Database }): AnchorPlace[] {
  const rows = db
    .query("SELECT holder, id, kind, paths FROM anchor INDEXED BY anchor_paths WHERE instr(holder, ' ') = 0")
    .values();
  return (rows as [string, string, Anchor["kind"], string][]).map(([holder, id, kind, paths]) => ({
    holder,
    id,
    kind,
    paths: JSON.parse(paths),
  }));
}

export class AnchorLookup {
  private readonly byPath = new Map<string, AnchorPlace[]>();
  private readonly byProgram = new Map<string, AnchorPlace[]>();
  private readonly globs: AnchorPlace[] = [];

  constructor(readonly all: AnchorPlace[]) {
    for (const anchor of all) {
      if (anchor.kind === "glob") this.globs.push(anchor);
      for (const path of anchor.kind === "glob" ? [] : anchor.paths) {
        if (anchor.kind === "command")
          this.byProgram.getOrInsert(nameOf(path.split(/\s/, 1)[0] ?? ""), []).push(anchor);
        else this.byPath.getOrInsert(path, []).push(anchor);
      }
    }
  }

  /** At least those that are anchored at this path, which may be a pattern. */
  near(path: string): AnchorPlace[] {
    if (hasWildcard(path)) return this.all;
    const parts = path.split("/");
    return [...this.globs, ...parts.flatMap((_, at) => this.byPath.get(parts.slice(0, at + 1).join("/")) ?? [])];
  }

  running(program: string): AnchorPlace[] {
    return this.byProgram.get(nameOf(program)) ?? [];
  }
}

const lookups = databaseCache<AnchorLookup>();

/** Undefined where nothing is anchored. */
export function anchorLookup({ project, resources }: Context): AnchorLookup | undefined {
  if (sizeOf(`${project.stateDir}/${MEMORY_STORE.database.file}`) === 0) return undefined;
  const store = resources.use(openMemory);
  const lookup = lookups(store.db, "", () => new AnchorLookup(allAnchors(store)));
  return lookup.all.length > 0 ? lookup : undefined;
}

export function isAnchoredAt(kind: Anchor["kind"], pattern: string, touched: string): boolean {
  if (kind === "folder") return isWithin(touched, pattern);
  if (kind === "glob")
    return fitsGlob(touched, pattern.includes("/") ? asGlob(pattern) : anchored(pattern, "any-depth"));
  // `*` alone takes in every file, and aims at none.
  return (
    touched === pattern ||
    (hasWildcard(touched) && !touched.includes("**") && nameOf(touched) !== "*" && fitsGlob(pattern, asGlob(touched)))
  );
}
