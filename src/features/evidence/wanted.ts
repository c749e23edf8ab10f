// Judges what loops, rules and a turn's own edits want run, by the ledger, and holds the turn with one message.
import { join } from "node:path";
import { handOver } from "../../core/base/environment.ts";
import { messageOf } from "../../core/base/failure.ts";
import { covers } from "../../core/base/globs.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Judgement, Want } from "../../core/decision/wants.ts";
import { inert } from "../../core/operation/frame.ts";
import type { Project } from "../../core/project/project.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import { analyse } from "../../core/shell/walk.ts";
import { adHocTargets, type Witness } from "./checks/ad-hoc.ts";
import { checksFor } from "./checks/readers.ts";
import { neededIn } from "./checks/reading.ts";
import { type CheckResult, chosen, runChecks } from "./checks/run-checks.ts";
import { Evidence } from "./checks/standing.ts";
import { withOutput } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { commandsFor } from "./claims/wording.ts";
import { hasLedger } from "./ledger/ledger.ts";

const DETAIL_LIMIT = 6000;

interface Finding {
  want: Want;
  isMet: boolean;
  /** Its checks that have not passed. */
  open: CheckResult[];
  problem?: string;
}

const looks = new WeakMap<Facts, Map<string, Promise<Evidence>>>();

/** One look at each worktree serves the whole event. */
export const evidenceIn = (project: Project, facts: Facts): Promise<Evidence> =>
  looks.getOrInsert(facts, new Map()).getOrInsertComputed(project.root, async () => {
    // It may take a while, and a person relies on the report, so the files come from git.
    handOver();
    const context = { ...facts.context, project };
    return new Evidence(await Workspace.of(context, await facts.files(project)), context);
  });

/** As it is written, or once its scripts are seen through. A step whose failure would be hidden does not count. */
function runsAnyOf({ command, reading, settings }: Witness, commands: string[], { root }: Project): boolean {
  const written = analyse(command, { cwd: join(root, settings.dir), root, home: homeDir(), env: {}, scratchDirs: [] });
  const runs = [...written.runs.filter(({ decides }) => decides), ...neededIn(reading).flatMap((step) => step.runs)];
  return runs.some((run) => isAnyOf(run, commands));
}

async function findingOn(want: Want, facts: Facts): Promise<Finding> {
  const { project, of } = want;
  if ("commands" in of && !hasLedger(project)) return { want, isMet: false, open: [] };
  const evidence = await evidenceIn(project, facts);
  const { workspace } = evidence;
  if ("commands" in of) {
    const isMet = [...workspace.checks(), ...adHocTargets(evidence.ledger, project)]
      .filter((one) => runsAnyOf(one, of.commands, project) && of.edits.every((path) => covers(one.scope, path)))
      .map((one) => evidence.of(one).outcome)
      .some((outcome) => outcome === "passed" || (outcome === "failed" && of.mayFail));
    return { want, isMet, open: [] };
  }
  const notPassed = (results: CheckResult[]): CheckResult[] => results.filter(({ outcome }) => outcome !== "passed");
  if ("checks" in of) {
    const { own = [], others = [] } = Object.groupBy(chosen(workspace, of.checks), (check) =>
      workspace.mayRun(check, false) ? "own" : "others",
    );
    const seen = others.map((check) => evidence.of(check));
    const open = notPassed([
      ...(await runChecks(workspace, own, { ...facts.context, project }, { changed: true })),
      ...seen,
    ]);
    return { want, isMet: open.length === 0, open };
  }
  const checks = checksFor(of.edits, workspace.checks(), project.root).filter((check) => workspace.mayRun(check, true));
  const standings = checks.map((check) => evidence.of(check));
  // A project that has never run such a linter would be stopped for it at every turn.
  const guessed = checks[0]?.origin === "detected" ? workspace.detected().guessedLinters : [];
  const inUse = standings.filter(({ name = "", seq }) => seq !== null || !guessed.includes(name));
  const open = notPassed(inUse.length > 0 ? inUse : standings);
  // A failure has been seen, and running it again would not help where Rutter itself has just tried.
  return {
    want,
    isMet: open.every(
      ({ outcome, by }) => outcome === "failed" || (outcome === "unobserved" && (by === "cli" || by === "mcp")),
    ),
    open,
  };
}

/** Each check once, as the first want to ask for it found it. */
const openIn = (findings: Finding[]): CheckResult[] =>
  findings.flatMap(({ open }) => open).filter(({ name }, at, all) => all.findIndex((one) => one.name === name) === at);

function demandOf(findings: Finding[], place: string): string {
  const open = openIn(findings);
  return [
    ...findings.flatMap(({ want, problem }) => [want.why, problem]),
    open.map(withOutput).join("\n").slice(0, DETAIL_LIMIT),
    open.length > 0 ? `Run ${commandsFor(open)}${place}.` : place && `That is${place}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

function noticeOf(findings: Finding[], place: string): string | undefined {
  const states = openIn(findings).map(
    ({ name, outcome }) => `${name} is ${outcome === "failed" ? "failing" : outcome}`,
  );
  return states.length > 0 ? `Rutter: ${states.join(", ")}${place}. See \`rutter report\`.` : undefined;
}

export async function judgeWants(wants: Want[], facts: Facts): Promise<Judgement> {
  const findings: Finding[] = [];
  // What is run for one want is evidence for the rest.
  for (const want of wants.toSorted((a, b) => Number("checks" in b.of) - Number("checks" in a.of)))
    findings.push(
      await findingOn(want, facts).catch((error) => ({ want, isMet: false, open: [], problem: messageOf(error) })),
    );
  const worded = (some: Finding[], word: typeof noticeOf): string =>
    [...Map.groupBy(some, ({ want }) => want.project.root)]
      .flatMap(([root, own]) => word(own, root === facts.here().project.root ? "" : ` in ${root}`) ?? [])
      .join("\n");
  const demands = worded(
    findings.filter(({ want, isMet }) => want.holds && !isMet),
    demandOf,
  );
  const reason = `Rutter: run the checks before you finish.\n${demands}\nIf you cannot, tell the user what is unchecked.`;
  return {
    unmet: findings.flatMap(({ want, isMet }) => (isMet ? [] : want)),
    outcome: demands
      ? { stop: { decision: "deny", reason: inert(reason) } }
      : { notice: inert(worded(findings, noticeOf)) },
  };
}
