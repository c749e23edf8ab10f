// Every stale memory of a worktree. Judging a changed file is slow, so a verdict is kept while the file stays as it is.
import { lstatSync } from "node:fs";
import { settledSignature } from "../../../core/base/files.ts";
import { buildId } from "../../../core/base/version.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { hasState } from "../../../core/project/state.ts";
import { openMarks } from "../../../core/store/marks.ts";
import type { MemoryView } from "../view.ts";
import type { Drifts } from "./drift.ts";
import { type AnchorRow, parsedAnchor } from "./table.ts";

const VERDICTS = "anchor-verdicts";

/** Undefined where there is no such file, and empty where it is too new to go by. */
function signatureAt(path: string): string | undefined {
  try {
    return settledSignature(lstatSync(path));
  } catch {
    return undefined;
  }
}

export function staleIds(view: MemoryView, drifts: Drifts): string[] {
  const { project, resources } = view.context;
  const marks = hasState(project) ? resources.use(openMarks) : undefined;
  const stored = bestEffort(project, "stale verdicts", () => marks?.get(project.root, VERDICTS, "")) ?? "";
  // A line is an anchor's key, then + if it is stale and - if not.
  const known = new Set(stored.split("\n"));
  const verdicts: string[] = [];
  const stale = new Set<string>();
  // The anchors of one file come together, so that it is read once.
  const sql = `SELECT * FROM anchor INDEXED BY anchor_paths WHERE kind != 'command' AND instr(holder, ' ') = 0
    AND (holder != id OR EXISTS (SELECT 1 FROM memory AS own WHERE own.id = anchor.id AND state = 'live')) ORDER BY kind, paths`;
  for (const row of view.store.db.query<AnchorRow, []>(sql).all()) {
    if (row.holder !== view.holderOf(row.id) || view.team.withdrawn.has(row.id)) continue;
    const paths = row.kind === "file" ? (JSON.parse(row.paths) as string[]) : [];
    const signatures = paths.map((path) => signatureAt(`${project.root}/${path}`));
    // What became of a missing file depends on all the others.
    const isKept = signatures.some(Boolean) && !signatures.includes("");
    const key = isKept && Bun.hash(`${buildId()} ${row.paths} ${signatures} ${row.baselines}`).toString(36);
    const isStale = known.has(`${key}+`) || (!known.has(`${key}-`) && drifts.driftOf(parsedAnchor(row)) !== undefined);
    if (key) verdicts.push(key + (isStale ? "+" : "-"));
    if (isStale) stale.add(row.id);
  }
  if (verdicts.some((verdict) => !known.has(verdict)))
    bestEffort(project, "stale verdicts", () => marks?.set(project.root, VERDICTS, "", verdicts.join("\n")));
  return [...stale];
}
