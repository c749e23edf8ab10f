// Records the checks and tests that an agent runs by itself.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { readOwn, writeAtomically } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf } from "../../core/operation/events.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { fs } from "../../core/shell/disk.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { Snapshot } from "../../core/worktree/tree.ts";
import { keepCoverage } from "./checks/coverage.ts";
import { keyOf, mayBeACheck, readCommand } from "./checks/reading.ts";
import { verifiesByItself } from "./checks/run-checks.ts";
import { concludeRun, type Observation } from "./checks/runs.ts";
import { countsIn } from "./checks/test-counts.ts";
import { type Target, Workspace } from "./checks/workspace.ts";
import { junitCounts } from "./checks/written.ts";
import { ownClaim } from "./claims/claims.ts";
import { watchedWords } from "./lookout.ts";
import { startedPath } from "./places.ts";

interface Started {
  root: string;
  at: number;
  snapshot: Snapshot;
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

export async function beforeRun(command: string, event: EventOf<"before-tool">, launched: Context): Promise<void> {
  const cwd = fs().realpathSync(event.cwd);
  const here = await worktreeAt(launched.project, cwd);
  const reading = readCommand(command, cwd, here.root);
  if (
    reading.callsRutter ||
    !(mayBeACheck(reading) || (await watchedWords(here)).some((word) => command.includes(word)))
  )
    return;
  const project = await worktreeAt(here, join(here.root, reading.steps.at(-1)?.dir ?? "."));
  if (reading.steps.some(({ dir }) => !isWithin(join(here.root, dir), project.root))) return;
  const workspace = await Workspace.of(project);
  const whole = workspace.resolveCommand(command, relative(project.root, cwd) || ".");
  const { falsifiers = [], must_not_break = [] } = whole.name ? {} : (ownClaim({ ...launched, project })?.spec ?? {});
  const isClaimed = [...falsifiers, ...must_not_break].some((text) => workspace.resolve(text).key === whole.key);
  const parts = whole.name ? [] : checksWithin(whole, workspace);
  const isWanted = whole.name || isClaimed || (parts.length === 0 && reading.steps.some(({ isRunner }) => isRunner));
  const runs = [...(isWanted ? [whole] : []), ...parts].map((target) => ({
    target,
    digest: workspace.tree.digest(target.scope),
    isPart: target !== whole,
  }));
  const started: Started = { root: project.root, at: Date.now(), snapshot: workspace.tree.snapshot, runs };
  if (runs.length > 0)
    writeAtomically(
      startedPath(project, launched.actor, event.callId ?? command),
      JSON.stringify(started),
      0o600,
      false,
    );
}

export async function afterRun(event: EventOf<"after-shell" | "shell-failed">, launched: Context): Promise<void> {
  const path = startedPath(launched.project, launched.actor, event.callId ?? event.command);
  const text = readOwn(path);
  if (!text) return;
  rmSync(path, { force: true });
  const { root, at, snapshot, runs }: Started = JSON.parse(text);
  const context = { ...launched, project: await worktreeAt(launched.project, root) };
  const after = (await Workspace.of(context.project)).tree;
  const output = Bun.stripANSI((event.kind === "after-shell" ? event.output : (event.error ?? "")).slice(-1024 * 1024));
  const { exitCode } = event;
  const printed = countsIn(output);
  const countRunners = ({ reading }: Pick<Target, "reading">): number =>
    reading.steps.filter(({ isRunner }) => isRunner).length;
  const allRunners = countRunners({ reading: readCommand(event.command, event.cwd, root) });

  for (const { target, digest, isPart } of runs) {
    const { junit, dir, tests: hasTests } = target.settings;
    // What was printed is one check's own only if no other test runner ran beside it.
    const isOwnOutput = !isPart || countRunners(target) === allRunners;
    const tests = junit
      ? await junitCounts(join(root, dir), junit, at)
      : isOwnOutput && hasTests !== false && target.reading.steps.length > 0
        ? printed
        : undefined;
    // Something before it may be what failed.
    const hasCompany = isPart || (target.reading.compares && target.reading.steps.length > 0);
    if (hasCompany && exitCode !== 0 && !tests?.failed) continue;
    const isUnfinished = exitCode === undefined || (event.kind === "after-shell" && !event.hasEnded);
    const conclusion = isUnfinished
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
    const { seq } = concludeRun(
      target,
      seen,
      { before: { digest: () => digest, snapshot }, after, verifies: verifiesByItself(target, false) },
      context,
    );
    if (seq !== null && target.name) keepCoverage(target, seq, at, context.project);
  }
}
