// The lines that a check's latest run never reached. It can be had again by running the check, so it is no part of the ledger.
import { isAbsolute, join, relative } from "node:path";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import type { Project } from "../../../core/project/project.ts";
import { kindOf } from "../../../core/shell/disk.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { subjectOf } from "./runs.ts";
import type { Target } from "./workspace.ts";
import { writtenSince } from "./written.ts";

/** For each file that was measured, its lines that no test ran. Some tools also list the files that were never loaded. */
export type Missed = Record<string, number[] | "all">;

const USUAL_FILES = ["coverage/lcov.info", "lcov.info", "coverage.lcov"];

const pathOf = (project: Project, subject: string): string =>
  `${project.stateDir}/evidence/coverage/${shortHash(subject)}.json`;

/** A file may have several records, and a line that any of them ran was run. */
export function missedIn(lcov: string, ownPath: (path: string) => string): Missed {
  const hits = new Map<string, Map<number, boolean>>();
  let lines = new Map<number, boolean>();
  for (const line of lcov.split("\n")) {
    if (line.startsWith("SF:")) lines = hits.getOrInsertComputed(ownPath(line.slice(3).trim()), () => new Map());
    const [number = Number.NaN, count] = line.startsWith("DA:") ? line.slice(3).split(",").map(Number) : [];
    if (number > 0) lines.set(number, lines.get(number) === true || count !== 0);
  }
  return Object.fromEntries(
    [...hits].map(([path, own]) => {
      const missed = [...own].flatMap(([number, wasRun]) => (wasRun ? [] : number));
      return [path, missed.length > 0 && missed.length === own.size ? "all" : missed];
    }),
  );
}

export function keepCoverage(target: Target, seq: number, startedAt: number, project: Project): void {
  const { root } = project;
  const cwd = join(root, target.settings.dir);
  const files = (target.settings.lcov ? [target.settings.lcov] : USUAL_FILES).flatMap((pattern) =>
    writtenSince(cwd, pattern, startedAt),
  );
  if (files.length === 0) return;
  const ownPath = (path: string): string =>
    relative(root, isAbsolute(path) ? path : join(kindOf(join(cwd, path)) ? cwd : root, path));
  writeAtomically(
    pathOf(project, subjectOf(project, target)),
    JSON.stringify({ seq, missed: missedIn(files.map((file) => textAt(file)).join("\n"), ownPath) }),
    0o600,
    false,
  );
}

export function coverageOf({ subject, seq }: { subject: string; seq: number }, project: Project): Missed | undefined {
  const [kept] = Bun.JSONL.parseChunk(readOwn(pathOf(project, subject)) ?? "").values;
  return Object(kept).seq === seq ? Object(kept).missed : undefined;
}
