// What a file's words say beside those of the other likely files.
import { nameOf } from "../../../core/shell/paths.ts";
import type { Role } from "../roles.ts";
import { sum } from "./signals.ts";

export interface CountedFile {
  path: string;
  role: Role;
  /** Of each of the query's terms. */
  counts: number[];
  fileWords: number;
}

export interface ComparedSignals {
  /** Its largest share of the uses of any one term. */
  ownsTerm: number;
  /** How much it holds of the terms that few of the source files hold. */
  rareWords: number;
  /** Tests say in words what their source does. */
  testWords: number;
}

/** Source that has no test among the likely files is taken to have one somewhat like itself. */
const UNTESTED = 0.7;

const subjectOf = (path: string): string =>
  (nameOf(path).split(".")[0] ?? "").replace(/tests?|specs?|suite|[_-]/gi, "").toLowerCase();

export function comparedSignals(files: CountedFile[], weights: number[]): (file: CountedFile) => ComparedSignals {
  const sources = files.filter(({ role }) => role === "source");
  const uses = weights.map((_, at) => sum(sources.map(({ counts }) => counts[at] ?? 0)));
  const rarities = weights.map((weight, at) => {
    const holders = sources.filter(({ counts }) => counts[at]).length;
    return holders && Math.sqrt(weight) * Math.log((sources.length + 1) / (holders + 0.5));
  });
  const mass = sum(rarities) || 1;
  const tests = Map.groupBy(
    files.filter(({ role }) => role === "test"),
    ({ path }) => subjectOf(path),
  );
  return ({ path, role, counts, fileWords }) => {
    const tested = tests.get(subjectOf(path))?.map((test) => test.fileWords) ?? [UNTESTED * fileWords];
    return {
      ownsTerm: Math.min(1, Math.max(0, ...counts.map((count, at) => count / ((uses[at] ?? 0) + 1)))),
      rareWords: sum(rarities.filter((_, at) => counts[at])) / mass,
      testWords: role === "source" ? Math.max(...tested) : 0,
    };
  };
}
