// What a run shows, and its entry in the ledger.

import { join } from "node:path";
import { covers, fits, type Scope } from "../../../core/base/globs.ts";
import type { Ending } from "../../../core/base/process.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import { counted, listed } from "../../../core/base/words.ts";
import { TERMINAL_ACTOR } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { Project } from "../../../core/project/project.ts";
import type { FailedTest, TestCounts } from "../../../core/runners/runner.ts";
import { secretsInEnvFiles } from "../../../core/secrets/env-files.ts";
import { secretsAmong, secretsAssignedIn } from "../../../core/secrets/named.ts";
import { redactWith } from "../../../core/secrets/redaction.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { WALK_LIMIT } from "../../../core/worktree/local-files.ts";
import type { Snapshot, Tree } from "../../../core/worktree/tree.ts";
import { type Entry, ledgerOf, worktreeId, writableLedger } from "../ledger/ledger.ts";
import { currentSession } from "../sessions.ts";
import { mayHaveBuilt } from "./builds.ts";
import { outputGlobs } from "./inputs.ts";
import { LocalInputs } from "./local-inputs.ts";
import { passedSteps, whyUnsettled } from "./outcomes.ts";
import { checksNothing, narrowingOf, neededIn, runnersIn } from "./reading.ts";
import type { Target } from "./workspace.ts";

export type Outcome = "passed" | "failed" | "unobserved";

export interface RunFacts {
  worktree: string;
  check?: string;
  key: string;
  outcome: Outcome;
  exit_code: number;
  ms: number;
  tests?: TestCounts;
  /** Of the files that it ran on, which `scope` chooses. */
  digest: string;
  scope: Scope;
  /** Names the list of the inputs that no commit determines, and that the digest leaves out. Absent where there are none. */
  local?: string;
  /** For a command that is no check: it stands for one over its scope. */
  verifies?: boolean;
  expected_failure?: boolean;
  /** Left out where too many files differ from the commit. */
  snapshot?: Snapshot;
  by: string;
  agent: string;
  model?: string;
  /** It came out otherwise than the run before, on the same inputs, but something may have been built in between. */
  rebuilt?: boolean;
  /** It passed after this entry had failed, with these files changed. */
  repairs?: { seq: number; files: string[] };
}

export interface RunText {
  command: string;
  dir: string;
  reason?: string;
  output: string;
  failures?: FailedTest[];
}

export type RunEntry = Entry<RunFacts>;

export interface Observation extends Ending {
  ms: number;
  output: string;
  tests?: TestCounts;
  failures?: FailedTest[];
  /** Its exit code is known to be that of the target's own steps, whatever the command did with them. */
  isSettled?: boolean;
  /** Where a check of another kind has come to its own conclusion. */
  conclusion?: { outcome: Outcome; reason?: string };
}

export interface RunResult extends Pick<RunFacts, "outcome" | "exit_code" | "ms" | "tests">, Omit<RunText, "dir"> {
  name?: string;
  /** Null if it is not in the ledger. */
  seq: number | null;
}

export const INTERRUPTED = "It was interrupted.";
const OUTPUT_KEPT = 6000;
export const SNAPSHOT_LIMIT = 300;
const LOOKBACK = 40;
const MISSING_RUNNER =
  /No module named '?(?:pytest|mypy|ruff|pyright)\b|Failed to spawn: `|npx canceled due to missing packages|could not determine executable to run|^Could not find '\S+'$|Missing script: |error: Script not found|Command "\S+" not found|No rule to make target '(?:test|lint)'|(?:make(?:\[\d+\])?: \*\*\* .*Error|failed .*exit code) 127\b/m;

export const subjectOf = (project: Project, { name, key }: Pick<Target, "name" | "key">): string =>
  `${worktreeId(project)} ${name ?? `:${key}`}`;

export const runsOf = (
  context: Pick<Context, "project" | "resources">,
  target: Pick<Target, "name" | "key">,
  limit = LOOKBACK,
): RunEntry[] => ledgerOf(context).about<RunFacts>("run", subjectOf(context.project, target), limit);

/** Takes out of a text the secrets that the command was given, and the paths of this machine. */
function cleanerFor({ root }: Project, { command, settings }: Target): (text: string) => string {
  const inFiles = secretsInEnvFiles(root, join(root, settings.dir));
  const given = new Map([...inFiles, ...secretsAmong(settings.env ?? {}), ...secretsAssignedIn(command)]);
  const home = homeDir();
  return (text) => {
    const short = redactWith(text, given).replaceAll(`${root}/`, "").replaceAll(root, ".");
    return (home.length > 1 ? short.replaceAll(`${home}/`, "~/") : short).toWellFormed();
  };
}

/** Undefined when that can no longer be told. */
function changesTo(tree: Tree, since: Snapshot | undefined, scope: Scope): FileChange[] | undefined {
  try {
    return since && tree.changedSince(since).filter(({ path }) => covers(scope, path));
  } catch {
    return undefined;
  }
}

export const pathsChanged = (tree: Tree, since: Snapshot | undefined, scope: Scope): string[] | undefined =>
  changesTo(tree, since, scope)?.map(({ path }) => path);

function conclusionOf(
  { reading, settings, name }: Target,
  seen: Observation,
  hadTests: boolean,
): { outcome: Outcome; reason?: string } {
  const { exitCode, tests, timedOut, wasInterrupted, output } = seen;
  const unobserved = (reason: string) => ({ outcome: "unobserved" as const, reason });
  if (wasInterrupted) return unobserved(INTERRUPTED);
  if (timedOut) return { outcome: "failed", reason: `It did not end within ${counted(settings.timeout, "second")}.` };
  if (seen.conclusion) return seen.conclusion;
  if (tests?.failed)
    return {
      outcome: "failed",
      reason: exitCode === 0 ? `${counted(tests.failed, "test")} failed, though the command exited 0.` : undefined,
    };
  if (exitCode === 126 || exitCode === 127 || (exitCode !== 0 && !tests && MISSING_RUNNER.test(output)))
    return unobserved("A program or file that it needs is missing.");
  const isBroken =
    exitCode !== 0 &&
    !(exitCode === 5 || /No tests? (?:files )?found|0 test files|no tests (?:ran|to run)/.test(output));
  if (tests?.passed === 0 && !isBroken)
    return unobserved(tests.skipped > 0 ? "Every test was skipped." : "No test ran.");
  if (exitCode !== 0) return { outcome: "failed" };
  if (reading.hidesFailure && !seen.isSettled) {
    const passed = passedSteps(reading, { exitCode, output, startedAt: Date.now() - seen.ms, ms: seen.ms });
    const unknown = neededIn(reading).filter((step) => !passed.has(step));
    if (unknown.length > 0) return unobserved(whyUnsettled(unknown, reading));
  }
  const { steps } = reading;
  if (
    steps.at(-1)?.words[0] === "make" &&
    /^make: (?:'\S+' is up to date|Nothing to be done for '\S+')\.\s*$/.test(output)
  )
    return unobserved("Make ran nothing. Mark the target .PHONY.");
  if (/^!+ .*Exit\b/m.test(output)) return unobserved("A test ended the run early.");
  const narrowing = name && narrowingOf(steps);
  if (narrowing) return unobserved(`${narrowing} chooses among its tests.`);
  if (name && checksNothing(reading)) return unobserved("Its command checks nothing.");
  const wantsTests = settings.tests ?? (hadTests || settings.junit !== undefined || runnersIn(reading).length > 0);
  return wantsTests && !tests
    ? unobserved(
        settings.junit
          ? `It did not write a whole ${settings.junit}.`
          : "It gave no count of tests. Have it print its summary, or set `junit`, or `tests = false`.",
      )
    : { outcome: "passed" };
}

export interface Recording {
  /** Of the target's inputs. There is no snapshot where too many files differ from the commit. */
  before: { digest: string; snapshot: Snapshot | undefined };
  after: Tree;
  /** The inputs that were written meanwhile, even if they were changed back. */
  written: string[];
  startedAt: number;
  /** Whether the command line around the check writes or removes a file itself. */
  isNamed?(path: string): boolean;
  verifies?: boolean;
  expectsFailure?: boolean;
  keep?: boolean;
}

export function concludeRun(
  target: Target,
  seen: Observation,
  { before, after, written, startedAt, isNamed, verifies, expectsFailure, keep = true }: Recording,
  context: Context,
): RunResult {
  const { project, actor, surface } = context;
  const { name, key, scope, settings } = target;
  const earlier = runsOf(context, target);
  let { outcome, reason } = conclusionOf(
    target,
    seen,
    earlier.some(({ facts }) => facts.tests?.passed),
  );
  const isSame = after.digest(scope) === before.digest;
  const moved = isSame ? [] : changesTo(after, before.snapshot, scope);
  // A first build writes its lockfile, and then runs on it.
  const locks =
    moved?.flatMap(({ path, existed }) => (!existed && /(?:^|\/)(?:Cargo|uv)\.lock$/.test(path) ? path : [])) ?? [];
  const hasOnlyLocked = locks.length > 0 && locks.length === moved?.length;
  const { digest, snapshot } = hasOnlyLocked
    ? { digest: after.digest(scope), snapshot: after.snapshotWithin(SNAPSHOT_LIMIT) }
    : before;
  const inputs = new LocalInputs(after);
  const local = inputs.afterRun(scope, startedAt, earlier[0]?.facts.local, isNamed);
  // A tracked output that is written as it was has not changed.
  const outputs = outputGlobs([settings]);
  const touched = [...written.filter((path) => !fits(path, outputs)), ...local.edited];
  const changed = [...new Set([...(moved?.map(({ path }) => path) ?? []), ...touched])].filter(
    (path) => !locks.includes(path),
  );
  if (outcome === "passed" && (changed.length > 0 || !(isSame || hasOnlyLocked))) {
    outcome = "unobserved";
    reason = `${listed(changed) || "Files"} changed while it ran. Run it again; if it writes that each time, list it in \`outputs\`, or if git tracks it, in \`inputs\` after a \`!\`.`;
  }
  if (outcome === "passed" && local.unseen.length > 0) {
    outcome = "unobserved";
    reason = `There are over ${WALK_LIMIT} files in ${listed(local.unseen)} that git does not list, too many to follow. Leave them out of the check with \`inputs = "!/${local.unseen[0]}"\`.`;
  }
  if (outcome === "passed" && scope.on.length > 0 && after.isEmpty(scope) && after.localFiles(scope).size === 0)
    [outcome, reason] = ["unobserved", "No file is among its inputs. Correct their globs."];
  if (expectsFailure && outcome === "failed") reason ??= "That was expected.";
  if (expectsFailure && outcome === "passed")
    [outcome, reason] = ["unobserved", "It was expected to fail, and did not."];

  const last = earlier.find(({ facts }) => facts.outcome !== "unobserved");
  const turned = outcome !== "unobserved" && last?.facts.outcome !== outcome ? last : undefined;
  const isOnSame = turned && after.hasDigest(scope, turned.facts.digest) && turned.facts.local === local.name;
  const rebuilt = isOnSame && mayHaveBuilt(turned.at, startedAt, after, context);
  const isRepair = turned && outcome === "passed" && (rebuilt || !isOnSame);
  const repaired = ({ facts }: RunEntry): string[] => [
    ...(pathsChanged(after, facts.snapshot, scope) ?? []),
    ...(inputs.changedSince(facts.local, scope) ?? []),
  ];
  const session = currentSession(context);
  const facts: RunFacts = {
    worktree: worktreeId(project),
    check: name,
    key,
    outcome,
    exit_code: seen.exitCode,
    ms: Math.round(seen.ms),
    tests: seen.tests,
    digest,
    scope,
    local: local.name,
    verifies: verifies || undefined,
    expected_failure: expectsFailure || undefined,
    snapshot,
    by: surface,
    agent:
      session.agent ??
      (actor === TERMINAL_ACTOR
        ? "person"
        : [actor.split(":")[0], ...(context.agent && context.agent !== "main" ? [context.agent] : [])].join("/")),
    model: context.model ?? session.model,
    rebuilt: rebuilt || undefined,
    repairs: isRepair ? { seq: turned.seq, files: repaired(turned).slice(0, 50) } : undefined,
  };
  const safe = cleanerFor(project, target);
  const output = safe(seen.output).trim().slice(-OUTPUT_KEPT).toWellFormed();
  const failures = seen.failures?.length
    ? seen.failures.map(({ name, message }) => ({ name: safe(name), message: safe(message) }))
    : undefined;
  const text: RunText = {
    command: safe(target.command),
    dir: settings.dir,
    reason: reason && safe(reason),
    output,
    failures,
  };
  const result = {
    name,
    command: text.command,
    outcome,
    exit_code: facts.exit_code,
    ms: facts.ms,
    tests: facts.tests,
    reason: text.reason,
    output,
    failures,
    seq: null,
  };
  if (!keep || context.isTrial) return result;
  const [seq = null] = writableLedger(context).append([
    { kind: "run", actor, session: session.id, subject: subjectOf(project, target), facts, text },
  ]);
  local.keep();
  return { ...result, seq };
}

/** For a check that is no single command. */
export const concluded = (outcome: Outcome, reason: string | undefined, output = ""): Omit<Observation, "ms"> => ({
  exitCode: { passed: 0, failed: 1, unobserved: 2 }[outcome],
  timedOut: false,
  output,
  conclusion: { outcome, reason },
});
