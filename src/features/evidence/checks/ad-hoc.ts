// Commands that are no check and yet stand for one: whole test runs, and those that were given a scope.
import { join } from "node:path";
import type { Project } from "../../../core/project/project.ts";
import { type Ledger, worktreeId } from "../ledger/ledger.ts";
import type { Reader } from "./readers.ts";
import { readCommand, wholeRunIn } from "./reading.ts";
import type { RunFacts, RunText } from "./runs.ts";
import type { Target } from "./workspace.ts";

const LOOKBACK = 200;

export type Witness = Reader & Pick<Target, "name" | "key">;

export function adHocTargets(ledger: Ledger, project: Project): Witness[] {
  const prefix = `${worktreeId(project)} :`;
  const runs = ledger
    .entries<RunFacts>("kind = 'run' AND subject > ? AND subject < ?", [prefix, `${prefix}~`], LOOKBACK)
    .filter(({ facts }) => facts.verifies);
  const latest = Map.groupBy(runs, ({ facts }) => JSON.stringify([facts.key, facts.scope]));
  return [...latest.values()].flatMap(([run]) => {
    const text = run && ledger.textOf<RunText>(run);
    if (!run || !text) return [];
    const [{ key, scope }, { command, dir }] = [run.facts, text];
    const reading = readCommand(command, join(project.root, dir), project.root);
    // A whole run's own scope is at most its folder's one glob, and a path that was given makes two.
    const given = wholeRunIn(reading) && scope.on.length < 2 ? [] : scope.on;
    return { key, scope, command, reading, settings: { dir, inputs: given.map((glob) => `/${glob}`) } };
  });
}
