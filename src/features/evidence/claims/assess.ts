// Settles a claim from the evidence that there is. Nothing is run here.

import { covers } from "../../../core/base/globs.ts";
import type { Context } from "../../../core/operation/context.ts";
import { WHOLE_TREE } from "../checks/inputs.ts";
import { pathsChanged, runsOf } from "../checks/runs.ts";
import { type Evidence, overall, type Standing } from "../checks/standing.ts";
import { ledgerOf, writableLedger } from "../ledger/ledger.ts";
import { currentSession } from "../sessions.ts";
import { scriptsOf } from "./claims.ts";
import type { Claim, Status } from "./recorded.ts";
import { lastSettlement, recentClaims, statusOf } from "./recorded.ts";
import { isForTests, type Weakening, weakeningsIn } from "./weakening.ts";

export interface Assessment {
  id: string;
  status: Status;
  falsifiers: (Standing & { failed_first: boolean })[];
  must_not_break: Standing[];
  drift: string[];
  weakened: Weakening[];
  /** Why it cannot be settled at all. */
  problem?: string;
}

/** A file that another claim covers is that claim's doing, unless it was over before this one began. */
function scopesBeside(claim: Claim, context: Context): Claim[] {
  const wasOver = (other: Claim): boolean =>
    statusOf(context, other) === "validated" && (lastSettlement(context, other)?.seq ?? 0) < claim.seq;
  const hadEnded = ({ session }: Claim): boolean =>
    ledgerOf(context).entries<{ phase: string }>(
      "session = ? AND kind = 'session' AND seq < ?",
      [session, claim.seq],
      1,
    )[0]?.facts.phase === "end";
  const isRecent = (other: Claim): boolean => other.at > claim.at - 24 * 60 * 60 * 1000 && !hadEnded(other);
  return recentClaims(context).filter(
    (other) => other.seq > claim.seq || (other.actor !== claim.actor && isRecent(other) && !wasOver(other)),
  );
}

/** A claim that has been validated answers for its checks still, but not for later changes. */
export function assess(claim: Claim, evidence: Evidence, context: Context): Assessment {
  const { subject: id, spec, facts } = claim;
  const seq = facts.since ?? claim.seq;
  const isClosed = statusOf(context, claim) === "validated";
  const { workspace } = evidence;
  const unsettled = (problem: string): Assessment => ({
    id,
    status: "unsettled",
    falsifiers: [],
    must_not_break: [],
    drift: [],
    weakened: [],
    problem,
  });
  const doubt = evidence.doubtAbout(seq);
  if (doubt || !spec) return unsettled(doubt ?? "Its text was erased, or is not as it was sealed.");
  let changes: ReturnType<typeof workspace.tree.changedSince>;
  try {
    changes = isClosed ? [] : workspace.tree.changedSince(facts.snapshot);
  } catch {
    return unsettled("The commit that it was locked on is gone.");
  }

  const weakened = weakeningsIn(changes, facts.shapes, scriptsOf(spec));
  const standingOf = (text: string): Standing => {
    const target = workspace.resolve(text);
    const standing = evidence.of(target);
    const was = runsOf(context, target).find(
      (run) => run.seq < seq && run.facts.tests && run.facts.outcome !== "unobserved",
    )?.facts.tests;
    const isComparable = was && standing.outcome === "passed" && was.unit === standing.tests?.unit;
    const fewer = isComparable ? was.passed + was.failed - (standing.tests?.passed ?? 0) : 0;
    if (fewer > 0 && !isClosed && weakened.length === 0 && !standing.tests?.failed)
      weakened.push({ kind: "test_deleted", path: text, detail: `it runs ${fewer} fewer than before the claim` });
    return standing;
  };
  const falsifiers = spec.falsifiers.map((text, at) => {
    const standing = standingOf(text);
    const failures = runsOf(context, workspace.resolve(text), 1000).filter(
      (run) => run.seq > seq && run.facts.outcome === "failed",
    );
    const wasRed = facts.at_first[at] === "failed";
    // The first failure, since a later one may be a slip in the test that was then mended.
    const red = wasRed ? facts.snapshot : failures.at(-1)?.facts.snapshot;
    const since =
      standing.outcome === "passed" && !isClosed && weakened.length === 0
        ? pathsChanged(workspace.tree, red, WHOLE_TREE)
        : undefined;
    if (since?.[0] && since.every(isForTests))
      weakened.push({
        kind: "test_weakened",
        path: since[0],
        detail: `only tests have changed since \`${text}\` failed`,
      });
    return { ...standing, failed_first: wasRed || failures.length > 0 };
  });
  const mustNotBreak = spec.must_not_break.map(standingOf);
  const scopes = [facts.scope, ...scopesBeside(claim, context).map((other) => other.facts.scope)];
  const drift = changes
    .map(({ path }) => path)
    .filter((path) => covers(WHOLE_TREE, path) && !scopes.some((scope) => covers(scope, path)));

  const all = [...falsifiers, ...mustNotBreak];
  // A command is run for its claim alone. Once that is validated, the project's checks answer for it.
  const isAnsweredFor = ({ name, outcome }: Standing): boolean =>
    isClosed &&
    !name &&
    outcome === "stale" &&
    overall(workspace.checks().map((check) => evidence.of(check))) === "passed";
  const faults: [Status, boolean][] = [
    ["contradicted", all.some(({ outcome }) => outcome === "failed")],
    ["unsettled", all.length === 0 || all.some((one) => one.outcome !== "passed" && !isAnsweredFor(one))],
    ["weakened", weakened.length > 0],
    ["never_failed", falsifiers.some(({ failed_first }) => !failed_first)],
    ["scope_drift", drift.length > 0],
  ];
  return {
    id,
    status: faults.find(([, isSo]) => isSo)?.[0] ?? "validated",
    falsifiers,
    must_not_break: mustNotBreak,
    drift,
    weakened,
  };
}

export function recordSettlement(
  claim: Claim,
  { status, falsifiers, must_not_break, drift, weakened }: Assessment,
  context: Context,
): void {
  const facts = {
    status,
    runs: [...falsifiers, ...must_not_break].map(({ seq }) => seq),
    drift: drift.slice(0, 100),
    weakened: weakened.map(({ kind }) => kind),
  };
  if (context.isTrial || Bun.deepEquals(lastSettlement(context, claim)?.facts, facts)) return;
  writableLedger(context).append([
    { kind: "settlement", actor: context.actor, session: currentSession(context).id, subject: claim.subject, facts },
  ]);
}
