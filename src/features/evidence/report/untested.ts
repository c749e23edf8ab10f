import { git, SLOW } from "../../../core/project/git.ts";
import { endingOf } from "../../../core/shell/paths.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { coverageOf } from "../checks/coverage.ts";
import type { Evidence } from "../checks/standing.ts";
import { isTestFile } from "../claims/weakening.ts";
import type { Judged } from "./xray.ts";

type Range = [first: number, last: number];

function changedLines(root: string, base: string, path: string): Range[] {
  const flags = ["-p", "--unified=0", "--no-ext-diff", "--no-textconv", "--ignore-cr-at-eol"];
  const hunks = git(root, ["diff-index", ...flags, base, "--", `:(literal)${path}`], SLOW).stdout.matchAll(
    /^@@ \S+ \+(\d+)(?:,(\d+))?/gm,
  );
  return [...hunks].map(([, first, count = 1]) => [Number(first), Number(first) + Number(count) - 1]);
}

function rangesOf(lines: number[]): Range[] {
  const ranges: Range[] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/** Only coverage from a run on the files as they are counts, since line numbers move. */
export function untestedLines(
  checks: Judged[],
  changes: FileChange[],
  base: string | null,
  { ledger, workspace: { project } }: Evidence,
): Map<string, Range[] | "all"> {
  const reports = checks.flatMap(({ reads, standing: { seq, outcome } }) => {
    const [run] = seq !== null && outcome !== "stale" ? ledger.entries("seq = ?", [seq]) : [];
    const missed = run && coverageOf(run, project);
    return missed ? { reads, missed, endings: new Set(Object.keys(missed).map(endingOf)) } : [];
  });
  const found = new Map<string, Range[] | "all">();
  for (const { path, existed } of reports.length > 0 ? changes.filter(({ exists }) => exists) : []) {
    const records = reports.flatMap(({ missed }) => (Object.hasOwn(missed, path) ? [missed[path]] : []));
    const [first, ...others] = records.filter((lines) => lines !== "all").map((lines) => new Set(lines));
    const isOfTheKind = reports.some(({ reads, endings }) => endings.has(endingOf(path)) && reads(path));
    const isMeasured = records.length > 0 || (isOfTheKind && !isTestFile(path));
    if (!first && isMeasured && !/\.(?:d|config)\.\w+$/.test(path)) found.set(path, "all");
    const missed = [...(first ?? [])].filter((line) => others.every((other) => other.has(line)));
    const changed = missed.length > 0 && existed && base ? changedLines(project.root, base, path) : undefined;
    if (first)
      found.set(
        path,
        rangesOf(missed.filter((line) => changed?.some(([from, to]) => line >= from && line <= to) ?? true)),
      );
  }
  return found;
}
