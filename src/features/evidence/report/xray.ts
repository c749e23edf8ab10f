// Lays the evidence over what has changed since the merge base.

import { join } from "node:path";
import { EXIT, Failure } from "../../../core/base/failure.ts";
import { covers } from "../../../core/base/globs.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git, gitLater, SLOW } from "../../../core/project/git.ts";
import { forkPoint } from "../../../core/project/revisions.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { WHOLE_TREE } from "../checks/inputs.ts";
import { canRead } from "../checks/readers.ts";
import { readCommand } from "../checks/reading.ts";
import type { RunFacts, RunText } from "../checks/runs.ts";
import { Evidence, type Standing } from "../checks/standing.ts";
import { type Target, Workspace } from "../checks/workspace.ts";
import { type Assessment, assess } from "../claims/assess.ts";
import { recentClaims } from "../claims/recorded.ts";
import { type Weakening, weakeningsIn } from "../claims/weakening.ts";
import { worktreeId } from "../ledger/ledger.ts";
import { untestedLines } from "./untested.ts";

export type FileState = "failed" | "dark" | "stale" | "verified";

export interface ReportedFile {
  path: string;
  change: "added" | "modified" | "deleted";
  state: FileState;
  /** The checks that have it among their inputs. */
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
  checks: Standing[];
  claims: (Assessment & { intent: string | null })[];
  denials: { rule: string; count: number }[];
  ledger_damage: string | null;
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
const ADHOC_LOOKBACK = 200;

type Witness = Pick<Target, "name" | "key" | "scope" | "command" | "reading">;

const speaksFor = ({ scope, reading }: Witness, path: string): boolean => covers(scope, path) && canRead(reading, path);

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

/** Whole test runs and scoped commands, for the files that no check is about. */
function adHocTargets({ ledger }: Evidence, { project }: Context): Witness[] {
  const prefix = `${worktreeId(project)} :`;
  const runs = ledger
    .entries<RunFacts>("kind = 'run' AND subject > ? AND subject < ?", [prefix, `${prefix}~`], ADHOC_LOOKBACK)
    .filter(({ facts }) => facts.verifies);
  const latest = Map.groupBy(runs, ({ facts }) => JSON.stringify([facts.key, facts.scope]));
  return [...latest.values()].flatMap(([run]) => {
    const text = run && ledger.textOf<RunText>(run);
    return run && text
      ? {
          ...run.facts,
          command: text.command,
          reading: readCommand(text.command, join(project.root, text.dir), project.root),
        }
      : [];
  });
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
  const evidence = given ?? new Evidence(workspace, context);
  if (!context.isLooking) evidence.ledger.catchUp();
  const changes = tree.changedSince({ head: base.commit, dirty: {} });
  const checks = workspace.checks().map((target) => ({ target, standing: evidence.of(target) }));
  const isUnchecked = ({ path }: FileChange): boolean => !checks.some(({ target }) => speaksFor(target, path));
  const adHoc = (changes.some(isUnchecked) ? adHocTargets(evidence, context) : []).map((target) => ({
    target,
    standing: evidence.of(target),
  }));
  const claims = claimsSince(base.commit, evidence, context);
  const drifted = new Set(claims.flatMap(({ drift }) => drift));
  const weakened = Map.groupBy(
    weakeningsIn(changes).filter(
      ({ kind, path }) => kind !== "runner_changed" || changes.some((one) => one.path === path && one.existed),
    ),
    ({ path }) => path,
  );
  const untested = untestedLines(checks, changes, base.commit, project);

  // Rutter's own files are no check's input, and need a look only where they weaken one.
  const files = changes
    .filter(({ path }) => covers(WHOLE_TREE, path) || weakened.has(path))
    .map((change): ReportedFile => {
      const { path, existed, exists } = change;
      const isAdHoc = isUnchecked(change);
      const own = (isAdHoc ? adHoc : checks)
        .filter(({ target }) => speaksFor(target, path))
        .map(({ standing }) => standing);
      return {
        path,
        change: !exists ? "deleted" : existed ? "modified" : "added",
        state: stateOf(own, isAdHoc),
        checks: own.map(({ name, command }) => name ?? command),
        drift: drifted.has(path),
        weakened: weakened.get(path) ?? [],
        untested: untested.get(path) ?? [],
      };
    });
  const count = (state: FileState): number => files.filter((file) => file.state === state).length;
  const used = new Set(files.flatMap((file) => file.checks));
  const standings = [...checks, ...adHoc.filter(({ target }) => used.has(target.command))].map(
    ({ standing }) => standing,
  );
  const last = evidence.ledger.last()?.seq ?? 0;
  return {
    base,
    head: tree.head,
    counts: { verified: count("verified"), stale: count("stale"), failed: count("failed"), dark: count("dark") },
    files: files.sort((a, b) => riskOf(a) - riskOf(b)),
    checks: standings,
    claims,
    denials: denialsSince(base.commit, evidence),
    ledger_damage: evidence.doubtAbout(Math.min(last + 1, ...standings.flatMap(({ seq }) => seq ?? []))) ?? null,
  };
}
