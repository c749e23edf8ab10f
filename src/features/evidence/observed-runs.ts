// Records the checks and tests that an agent runs by itself.

import { join, relative } from "node:path";
import { addMarks, hasMark } from "../../core/call/actor-marks.ts";
import { commandOf, type EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { secretsAssignedIn } from "../../core/secrets/named.ts";
import { redactWith } from "../../core/secrets/redaction.ts";
import { withoutEcho } from "../../core/shell/echoed-status.ts";
import type { Effects, Run } from "../../core/shell/effects.ts";
import { placesFiles } from "../../core/shell/git-runs.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { commandLine } from "../../core/shell/quoting.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { Snapshot } from "../../core/worktree/tree.ts";
import { keepCoverage } from "./checks/coverage.ts";
import { stepsFor } from "./checks/matching.ts";
import { type Ended, outputOf, passedSteps, whyUnsettled } from "./checks/outcomes.ts";
import { neededIn, type Reading, runnersIn } from "./checks/reading.ts";
import { resultsOfRun } from "./checks/results.ts";
import { verifiesByItself } from "./checks/run-checks.ts";
import { concludeRun, type Observation, SNAPSHOT_LIMIT } from "./checks/runs.ts";
import { sectionsOf } from "./checks/sections.ts";
import type { Step } from "./checks/steps.ts";
import { type Target, Workspace } from "./checks/workspace.ts";
import { ownClaim } from "./claims/recorded.ts";

const ADVISED = "run-advice";
const MIXED = "Its tests cannot be told from another run's. Run it by itself, or put `echo ---` between them.";

/** It holds nothing of the command, which the event after the call gives again. */
export interface Started {
  root: string;
  /** From the root. */
  dir: string;
  at: number;
  snapshot: Snapshot | undefined;
  /** By `labelOf` each target. */
  digests: Record<string, string>;
  /** The command puts files in place for a while, so they may end as they began and still not be what it ran on. */
  movesFiles: boolean;
  /** It has a step besides the checks. */
  mayBuild: boolean;
  /** It runs whole suites of tests, and nothing else. */
  onlyTests: boolean;
}

/** A target, with the steps of the command on which its outcome rests. */
interface Match {
  target: Target;
  steps: Step[];
}

const labelOf = ({ name = "", key }: Target): string => `${name} ${key}`;

/** The checks that a command runs, as in `npm run lint && npm test`. With none, it may be a run of tests or a claim's command. */
function matchesOf(whole: Target, workspace: Workspace, context: Context): Match[] {
  const { reading } = whole;
  const own = { target: whole, steps: neededIn(reading) };
  const parts = workspace.checks().flatMap((check) => {
    // Its settings, such as variables of its own, make another key.
    const steps = check.name !== whole.name && check.key === check.reading.key && stepsFor(check.reading, reading);
    return steps ? { target: check, steps } : [];
  });
  if (whole.name) return [own, ...parts];
  const { falsifiers = [], must_not_break = [] } = ownClaim(context)?.spec ?? {};
  const isClaimed = [...falsifiers, ...must_not_break].some((text) => workspace.resolve(text).key === whole.key);
  const others = reading.steps.filter((step) => step.runner && !parts.some(({ steps }) => steps.includes(step)));
  const named = new Set(others.map(({ runs }) => runs[0] as Run));
  if (isClaimed || (named.size === 1 && reading.steps.every(({ runs }) => named.has(runs[0] as Run))))
    return [own, ...parts];
  // Each run of other tests is recorded by itself, so that it does not vouch for what ran beside it.
  const alone = [...named].flatMap(({ program, path = program, args, cwd }) => {
    const target = workspace.resolveCommand(commandLine([path, ...args]), relative(context.project.root, cwd) || ".");
    // It may yet be a check, as `pytest tests/` is.
    const isKnown = parts.some((part) => part.target.name === target.name);
    const steps = !isKnown && stepsFor(target.reading, reading);
    return steps ? { target, steps } : [];
  });
  return [...parts, ...alone];
}

function movesFilesIn(root: string, { runs, writes, deletes }: Effects): boolean {
  const isMadeHere = (path: string): boolean => writes.some((write) => write.path === path && write.how !== "output");
  return (
    runs.some((run) => placesFiles(run) && isWithin(run.cwd, root)) ||
    deletes.some(({ path, moved, replacedBy }) => isWithin(path, root) && !replacedBy && (moved || isMadeHere(path)))
  );
}

const changesFile = ({ writes, deletes }: Effects, file: string): boolean =>
  writes.some(({ path }) => path === file) || deletes.some(({ path }) => path === file);

export async function beforeRun(
  command: string,
  reading: Reading,
  cwd: string,
  facts: Facts,
): Promise<Started | undefined> {
  const here = facts.here().project;
  const folders = reading.steps.map(({ runs }) => runs[0]?.cwd ?? cwd);
  const project = worktreeAt(here, join(here.root, reading.steps.at(-1)?.dir ?? "."));
  if (
    folders.some(
      (folder, at) =>
        !isWithin(folder, project.root) && !isWithin(join(here.root, reading.steps[at]?.dir ?? ""), project.root),
    )
  )
    return undefined;

  const context = { ...facts.context, project };
  const workspace = await Workspace.of(context, await facts.files(project));
  const dir = relative(project.root, cwd) || ".";
  const whole = workspace.resolveCommand(command, dir, project === here ? reading : undefined);
  const matches = matchesOf(whole, workspace, context);
  if (matches.length === 0) return undefined;
  const { tree } = workspace;
  return {
    root: project.root,
    dir,
    at: Date.now(),
    snapshot: tree.snapshotWithin(SNAPSHOT_LIMIT),
    digests: Object.fromEntries(matches.map(({ target }) => [labelOf(target), tree.digest(target.scope)])),
    movesFiles: movesFilesIn(project.root, facts.effects()),
    mayBuild: whole.reading.steps.some(
      (step) => !step.runner && !matches.some(({ target, steps }) => target.name && steps.includes(step)),
    ),
    onlyTests: reading.steps.length > 0 && reading.steps.every(({ isWhole }) => isWhole),
  };
}

const unobserved = (reason: string): Observation["conclusion"] => ({ outcome: "unobserved", reason });

/** Undefined where the command failed, and nothing shows that this part of it even ran. */
async function observe(
  { target, steps }: Match,
  reading: Reading,
  passed: Set<Step>,
  ended: Ended,
  root: string,
): Promise<Omit<Observation, "ms"> | undefined> {
  const { junit, dir, tests: hasTests } = target.settings;
  const [runners, others] = [runnersIn({ steps }), reading.steps.filter((step) => !steps.includes(step))];
  const section = sectionsOf(reading, ended.output).find(
    (one) => steps.length > 0 && steps.every((step) => one.reading.steps.includes(step)),
  ) ?? { reading, output: ended.output };
  const printer = steps.find(({ runner }) => runner) ?? steps[0];
  const output = printer ? outputOf(printer, { ...ended, output: section.output }) : ended.output;
  const beside = others.filter((step) => section.reading.steps.includes(step));
  // What was printed is its own only if no other step could have printed the like.
  const isOwnOutput =
    steps.length > 0 &&
    !beside.some(({ runner }) => runner && (runners.length === 0 || runners.some(({ name }) => name === runner.name)));
  const isRead = isOwnOutput && hasTests !== false;
  const {
    counts: tests,
    closing,
    failures,
  } = await resultsOfRun({
    runners: isRead ? runners : [],
    output: isRead ? output : "",
    cwd: join(root, dir),
    startedAt: ended.startedAt,
    junit,
  });
  const seen = { exitCode: 0, timedOut: false, output, tests, failures, isSettled: true };
  const unknown = steps.filter((step) => !passed.has(step));
  const isMixed = !isOwnOutput && runners.length > 0 && !tests && hasTests !== false;
  if (steps.length > 0 && unknown.length === 0) return isMixed ? { ...seen, conclusion: unobserved(MIXED) } : seen;
  if (tests?.failed || (closing === "failed" && runners.length > 0)) return { ...seen, exitCode: ended.exitCode || 1 };
  const mayFailElsewhere =
    others.some((step) => step.decides && !passed.has(step)) ||
    reading.idle.some(({ program, decides }) => decides && !isAmong(program, "cd echo export set tail tee"));
  const isAlone = !mayFailElsewhere || (target.key === reading.key && !reading.isPlain) || steps.length === 0;
  if (ended.exitCode !== 0)
    return isAlone && unknown.every(({ decides }) => decides) ? { ...seen, exitCode: ended.exitCode } : undefined;
  return unknown.length === 0 ? seen : { ...seen, conclusion: unobserved(whyUnsettled(unknown, reading)) };
}

export async function afterRun(
  event: EventOf<"after-shell" | "shell-failed">,
  started: Started,
  facts: Facts,
): Promise<Decisions> {
  const { root, dir, at, snapshot, digests, movesFiles } = started;
  const context = { ...facts.context, project: worktreeAt(facts.context.project, root) };
  const workspace = await Workspace.of(context, await facts.files(context.project));
  const { command, exitCodeIn } = withoutEcho(commandOf(event.call));
  const printed = Bun.stripANSI(event.output.slice(-1024 * 1024));
  // A check that is only a part of the command does not know what the rest was given.
  const given = secretsAssignedIn(command);
  const output = given.size > 0 ? redactWith(printed, given) : printed;
  const exitCode = exitCodeIn && event.exitCode === 0 ? exitCodeIn(output) : event.exitCode;
  const whole = workspace.resolveCommand(command, dir);
  const ended = { exitCode: exitCode ?? 0, output, startedAt: at, ms: event.durationMs ?? Date.now() - at };
  const passed = passedSteps(whole.reading, ended);
  const decisions: Decision[] = [];

  for (const match of matchesOf(whole, workspace, context)) {
    const { target } = match;
    const digest = digests[labelOf(target)];
    const found = digest && (await observe(match, whole.reading, passed, ended, root));
    if (!found) continue;
    const conclusion =
      exitCode === undefined
        ? unobserved("It ran in the background, or was cut short.")
        : movesFiles
          ? unobserved("The command moves files or has git place them. Run it by itself.")
          : found.conclusion;
    const seen = { ...found, conclusion, ms: ended.ms };
    const recording = {
      before: { digest, snapshot },
      after: workspace.tree,
      written: await workspace.tree.writtenSince(at, target.scope),
      startedAt: at,
      isNamed: (path: string) => changesFile(facts.effects(), join(root, path)),
      verifies: verifiesByItself(target, false),
    };
    const advice = exitCode !== undefined && target.name ? found.conclusion?.reason : undefined;
    const isNew =
      advice !== undefined && !hasMark(context, ADVISED, advice) && !decisions.some(({ context }) => context);
    decisions.push({
      context: isNew ? inert(`Rutter: that run of ${target.name} does not count as evidence. ${advice}`) : undefined,
      record() {
        const { seq } = concludeRun(target, seen, recording, context);
        if (seq !== null && target.name) keepCoverage(target, seq, at, context.project);
        if (isNew) addMarks(context, ADVISED, [advice]);
      },
    });
  }
  return decisions;
}
