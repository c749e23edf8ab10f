// Lays the evidence over what has changed since the merge base.

import { EXIT, Failure } from "../../../core/base/failure.ts";
import { covers } from "../../../core/base/globs.ts";
import { once } from "../../../core/base/once.ts";
import type { Context } from "../../../core/operation/context.ts";
import { PROJECT_CONFIG } from "../../../core/project/config-files.ts";
import { git, gitLater, SLOW } from "../../../core/project/git.ts";
import { forkPoint } from "../../../core/project/revisions.ts";
import type { FailedTest } from "../../../core/runners/runner.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Impact } from "../../knowledge/index.ts";
import { adHocTargets, type Witness } from "../checks/ad-hoc.ts";
import { WHOLE_TREE } from "../checks/inputs.ts";
import { filesReadBy, isProse } from "../checks/readers.ts";
import type { RunText } from "../checks/runs.ts";
import { Evidence, type Standing } from "../checks/standing.ts";
import { Workspace } from "../checks/workspace.ts";
import { type Assessment, assess } from "../claims/assess.ts";
import { recentClaims } from "../claims/recorded.ts";
import { narrowsFromTheStart, type Weakening, weakeningsIn } from "../claims/weakening.ts";
import { lostChecks } from "./lost-checks.ts";
import { WithQueue } from "./queue-evidence.ts";
import { untestedLines } from "./untested.ts";

export type FileState = "failed" | "dark" | "stale" | "verified";

export interface ReportedFile {
  path: string;
  change: "added" | "modified" | "deleted";
  state: FileState;
  /** The checks that read it. */
  checks: string[];
  drift: boolean;
  weakened: Weakening[];
  /** Changed lines that no test ran, as ranges. `all` where coverage was measured, and nothing loaded the file. */
  untested: [first: number, last: number][] | "all";
}

export interface Xray {
  base: { ref: string; commit: string | null };
  head: string | null;
  counts: Record<FileState, number>;
  /** In the order to review them. */
  files: ReportedFile[];
  /** Changed documents that no check reads. */
  prose: string[];
  checks: (Standing & { failures?: FailedTest[] })[];
  claims: (Assessment & { intent: string | null })[];
  denials: { rule: string; count: number }[];
  ledger_damage: string | null;
  /** Only in a report that is a document, and only where source code has changed. */
  impact?: Impact;
}

const BASES = [
  "refs/remotes/origin/HEAD",
  "refs/remotes/origin/main",
  "refs/remotes/origin/master",
  "refs/heads/main",
  "refs/heads/master",
  "refs/heads/trunk",
  "refs/remotes/origin/develop",
  "refs/heads/develop",
];

/** A check or a command, with how it stands. */
export interface Judged {
  standing: Standing;
  reads(path: string): boolean;
}

/** With none named: the default branch, or else the last commit. */
async function baseOf(root: string, given: string | undefined): Promise<Xray["base"]> {
  if (given) return { ref: given, commit: forkPoint(root, given) };
  const found = (await gitLater(root, ["for-each-ref", "--format=%(refname) %(HEAD) %(objectname)", ...BASES])).split(
    "\n",
  );
  const line = BASES.map((name) => found.find((one) => one.startsWith(`${name} `))).find(Boolean);
  const [name = "", mark, own = null] = line?.split(" ") ?? [];
  if (!line) return { ref: "HEAD", commit: null };
  const ref = name.replace(/^refs\/\w+\//, "");
  return { ref, commit: mark === "*" ? own : forkPoint(root, name) };
}

function weakeningsOf(changes: FileChange[], workspace: Workspace): Weakening[] {
  const config = changes.find(({ path }) => path === PROJECT_CONFIG);
  const others = changes.filter((change) => change !== config);
  const isNews = ({ kind, path }: Weakening): boolean =>
    kind !== "runner_changed" ||
    others.some((one) => one.path === path && (one.existed || narrowsFromTheStart(one, others)));
  return [...weakeningsIn(others).filter(isNews), ...(config ? lostChecks(config, workspace) : [])];
}

function withFailures(standing: Standing, { ledger }: Evidence): Xray["checks"][number] {
  const [run] = standing.outcome === "failed" && standing.seq ? ledger.entries("seq = ?", [standing.seq]) : [];
  return { ...standing, failures: run && ledger.textOf<RunText>(run)?.failures };
}

/** One check that holds does not make up for another that does not. */
function stateOf(standings: Standing[], isAdHoc: boolean): FileState {
  const has = (outcome: Standing["outcome"]): boolean => standings.some((one) => one.outcome === outcome);
  if (has("failed")) return "failed";
  // A command that was run once is not one that has to be run again.
  if (isAdHoc && has("passed")) return "verified";
  return has("stale") ? "stale" : has("unobserved") || standings.length === 0 ? "dark" : "verified";
}

const riskOf = ({ state, drift, weakened, untested }: ReportedFile): number =>
  [
    state === "failed",
    weakened.length > 0,
    drift,
    state === "dark",
    state === "stale",
    untested.length > 0,
    true,
  ].indexOf(true);

function claimsSince(base: string | null, evidence: Evidence, context: Context): Xray["claims"] {
  const claims = recentClaims(context, 30);
  const { head, root } = evidence.workspace.tree;
  const commits = claims.length > 0 && base !== head ? git(root, ["rev-list", `${base}..HEAD`], SLOW).stdout : "";
  // An earlier claim with the same actor and intent is a draft of the later one.
  return claims
    .filter(({ facts: { snapshot } }) => snapshot?.head === base || (snapshot?.head && commits.includes(snapshot.head)))
    .filter(
      (claim, at, all) =>
        all.findIndex(
          ({ actor, spec, facts, seq }) =>
            actor === claim.actor &&
            (spec?.intent === claim.spec?.intent || (facts.since ?? seq) === (claim.facts.since ?? claim.seq)),
        ) === at,
    )
    .map((claim) => ({
      ...assess(claim, evidence, context),
      intent: claim.facts.from_prompt ? null : (claim.spec?.intent ?? null),
    }));
}

function denialsSince(base: string | null, { ledger, workspace }: Evidence): Xray["denials"] {
  const decisions = ledger.entries<{ decision?: string; shadow?: boolean; rules?: string[] }>(
    "kind = 'decision' AND subject = ''",
    [],
    2000,
  );
  const since =
    base && decisions.length > 0
      ? 1000 * Number(git(workspace.tree.root, ["log", "-1", "--no-show-signature", "--format=%ct", base]).stdout)
      : 0;
  const rules = decisions.flatMap(({ at, facts }) =>
    at >= since && facts.decision === "deny" && !facts.shadow ? (facts.rules ?? []) : [],
  );
  return [...Map.groupBy(rules, (rule) => rule)]
    .map(([rule, all]) => ({ rule, count: all.length }))
    .sort((a, b) => b.count - a.count);
}

export async function xray(ref: string | undefined, context: Context, given?: Evidence): Promise<Xray> {
  const { project } = context;
  if (!project.commonDir)
    throw new Failure(
      "no_repository",
      `${project.root} is not in a git repository, so it has no base to report on.`,
      EXIT.usage,
    );
  const [workspace, named] = await Promise.all([given?.workspace ?? Workspace.of(context), baseOf(project.root, ref)]);
  const { tree } = workspace;
  const base = { ...named, commit: named.commit ?? tree.head };
  const evidence = new WithQueue(given ?? new Evidence(workspace, context), context);
  if (!context.isLooking) evidence.ledger.catchUp();
  const changes = tree.changedSince({ head: base.commit, dirty: {} });
  const judge = (target: Witness): Judged => ({
    standing: evidence.of(target),
    reads: filesReadBy(target, project.root),
  });
  const checks = workspace.checks().map(judge);
  const adHoc = once(() => adHocTargets(evidence.ledger, project).map(judge));
  const claims = claimsSince(base.commit, evidence, context);
  const drifted = new Set(claims.flatMap(({ drift }) => drift));
  const weakened = Map.groupBy(weakeningsOf(changes, workspace), ({ path }) => path);
  const untested = untestedLines(checks, changes, base.commit, evidence);
  const standings = new Set(checks.map(({ standing }) => standing));

  // Rutter's own files are no check's input, and need a look only where they weaken one.
  const all = changes
    .filter(({ path }) => covers(WHOLE_TREE, path) || weakened.has(path))
    .map((change): ReportedFile => {
      const { path, existed, exists } = change;
      const readers = (some: Judged[]): Standing[] =>
        some.filter(({ reads }) => reads(path)).map(({ standing }) => standing);
      const named = readers(checks);
      const own = named.length > 0 ? named : readers(adHoc());
      for (const standing of own) standings.add(standing);
      const state = stateOf(own, named.length === 0);
      return {
        path,
        change: !exists ? "deleted" : existed ? "modified" : "added",
        state: state === "verified" && untested.get(path) === "all" ? "dark" : state,
        checks: own.map(({ name, command }) => name ?? command),
        drift: drifted.has(path),
        weakened: weakened.get(path) ?? [],
        untested: untested.get(path) ?? [],
      };
    });
  const { files = [], prose = [] } = Object.groupBy(all, ({ path, checks: own }) =>
    own.length === 0 && isProse(path) ? "prose" : "files",
  );
  const count = (state: FileState): number => files.filter((file) => file.state === state).length;
  const last = evidence.ledger.last()?.seq ?? 0;
  return {
    base,
    head: tree.head,
    counts: { verified: count("verified"), stale: count("stale"), failed: count("failed"), dark: count("dark") },
    files: files.sort((a, b) => riskOf(a) - riskOf(b)),
    prose: prose.map(({ path }) => path),
    checks: [...standings].map((standing) => withFailures(standing, evidence)),
    claims,
    denials: denialsSince(base.commit, evidence),
    ledger_damage: evidence.doubtAbout(Math.min(last + 1, ...[...standings].flatMap(({ seq }) => seq ?? []))) ?? null,
  };
}
