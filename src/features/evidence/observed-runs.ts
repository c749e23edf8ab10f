// Records the checks and tests that an agent runs by itself.

import { join, relative } from "node:path";
import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { Snapshot } from "../../core/worktree/tree.ts";
import { keepCoverage } from "./checks/coverage.ts";
import type { Reading } from "./checks/reading.ts";
import { keyOf } from "./checks/reading.ts";
import { verifiesByItself } from "./checks/run-checks.ts";
import { concludeRun, type Observation, SNAPSHOT_LIMIT } from "./checks/runs.ts";
import { type Target, Workspace } from "./checks/workspace.ts";
import { junitCounts } from "./checks/written.ts";
import { ownClaim } from "./claims/recorded.ts";
import { resultsIn } from "./runners/output.ts";

export interface Started {
  root: string;
  at: number;
  snapshot: Snapshot | undefined;
  /** How many test runners the whole command has. */
  runners: number;
  /** `isPart` is for a check that is only some of the command. */
  runs: { target: Target; digest: string; isPart: boolean }[];
}

/** The checks whose steps all stand in a longer command, as in `npm run lint && npm test`. */
function checksWithin({ reading }: Target, workspace: Workspace): Target[] {
  return workspace.checks().flatMap((check) => {
    const count = check.reading.steps.length;
    const at =
      count > 0 && !reading.setsVariables
        ? reading.steps.findIndex((_, start) => keyOf(reading.steps.slice(start, start + count)) === check.key)
        : -1;
    const hidesFailure = reading.steps.slice(at, at + count).some(({ decides }) => !decides);
    return at < 0 ? [] : { ...check, reading: { ...check.reading, hidesFailure } };
  });
}

const countRunners = ({ steps }: Reading): number => steps.filter(({ runner }) => runner).length;

export async function beforeRun(
  command: string,
  reading: Reading,
  cwd: string,
  facts: Facts,
): Promise<Started | undefined> {
  const [launched, here] = [facts.context, facts.here().project];
  const project = worktreeAt(here, join(here.root, reading.steps.at(-1)?.dir ?? "."));
  if (reading.steps.some(({ dir }) => !isWithin(join(here.root, dir), project.root))) return undefined;

  const workspace = await Workspace.of({ ...launched, project }, await facts.files(project));
  const whole = workspace.resolveCommand(
    command,
    relative(project.root, cwd) || ".",
    project === here ? reading : undefined,
  );
  const { falsifiers = [], must_not_break = [] } = whole.name ? {} : (ownClaim({ ...launched, project })?.spec ?? {});
  const isClaimed = [...falsifiers, ...must_not_break].some((text) => workspace.resolve(text).key === whole.key);
  const parts = whole.name ? [] : checksWithin(whole, workspace);
  const isWanted = whole.name || isClaimed || (parts.length === 0 && reading.steps.some(({ runner }) => runner));
  const runs = [...(isWanted ? [whole] : []), ...parts].map((target) => ({
    target,
    digest: workspace.tree.digest(target.scope),
    isPart: target !== whole,
  }));
  const snapshot = workspace.tree.snapshotWithin(SNAPSHOT_LIMIT);
  return runs.length > 0
    ? { root: project.root, at: Date.now(), snapshot, runners: countRunners(reading), runs }
    : undefined;
}

export async function afterRun(
  event: EventOf<"after-shell" | "shell-failed">,
  started: Started,
  facts: Facts,
): Promise<Decisions> {
  const { root, at, snapshot, runners, runs } = started;
  const context = { ...facts.context, project: worktreeAt(facts.context.project, root) };
  const after = (await Workspace.of(context, await facts.files(context.project))).tree;
  const output = Bun.stripANSI(event.output.slice(-1024 * 1024));
  const { exitCode } = event;
  const decisions: Decision[] = [];
  const printed = resultsIn(output).counts;
  const isNamed = (path: string): boolean => facts.effects().writes.some((one) => isWithin(join(root, path), one.path));

  for (const { target, digest, isPart } of runs) {
    const { junit, dir, tests: hasTests } = target.settings;
    // What was printed is one check's own only if no other test runner ran beside it.
    const isOwnOutput = !isPart || countRunners(target.reading) === runners;
    const tests = junit
      ? await junitCounts(join(root, dir), junit, at)
      : isOwnOutput && hasTests !== false && target.reading.steps.length > 0
        ? printed
        : undefined;
    // Something before it may be what failed.
    const hasCompany = isPart || (target.reading.compares && target.reading.steps.length > 0);
    if (hasCompany && exitCode !== 0 && !tests?.failed) continue;
    const conclusion =
      exitCode === undefined
        ? ({ outcome: "unobserved", reason: "It ran in the background, or was cut short." } as const)
        : undefined;
    const seen: Observation = {
      exitCode: exitCode ?? 0,
      timedOut: false,
      ms: event.durationMs ?? Date.now() - at,
      output,
      tests,
      conclusion,
    };
    const written = await after.writtenSince(at, target.scope);
    decisions.push({
      record() {
        const recording = {
          before: { digest, snapshot },
          after,
          written,
          startedAt: at,
          isNamed,
          verifies: verifiesByItself(target, false),
        };
        const { seq } = concludeRun(target, seen, recording, context);
        if (seq !== null && target.name) keepCoverage(target, seq, at, context.project);
      },
    });
  }
  return decisions;
}
