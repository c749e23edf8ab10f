// Claims as the ledger has them.
import type { Scope } from "../../../core/base/globs.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { databaseCache } from "../../../core/store/database.ts";
import type { Snapshot } from "../../../core/worktree/tree.ts";
import type { State } from "../checks/standing.ts";
import type { Entry } from "../ledger/ledger.ts";
import { ledgerOf, worktreeId } from "../ledger/ledger.ts";
import type { Spec } from "./spec.ts";
import type { Shape } from "./weakening.ts";

export interface ClaimFacts {
  worktree: string;
  scope: Scope;
  snapshot: Snapshot;
  /** How each falsifier stood when the claim was locked. */
  at_first: State[];
  /** The entry of the open claim that this one widens, and whose starting point it keeps. */
  since?: number;
  /** The intent is a person's prompt, which no report repeats. */
  from_prompt?: boolean;
  /** The tests and runner settings that were not committed, as they were. */
  shapes: Record<string, Shape>;
}

export type Status =
  "locked" | "validated" | "contradicted" | "unsettled" | "weakened" | "never_failed" | "scope_drift";

/** The subject is its id. Without a spec, its text was erased or is damaged. */
export type Claim = Entry<ClaimFacts> & { spec: Spec | undefined };

const RECENT = 100;

export const withSpec = (context: Context, entry: Entry<ClaimFacts>): Claim => ({
  ...entry,
  spec: ledgerOf(context).textOf<Spec>(entry),
});

/** In this worktree, newest first. */
export function recentClaims(context: Context, limit = RECENT): Claim[] {
  const where = "kind = 'claim' AND json_valid(facts) AND facts ->> 'worktree' = ?";
  return ledgerOf(context)
    .entries<ClaimFacts>(where, [worktreeId(context.project)], limit)
    .map((entry) => withSpec(context, entry));
}

export const lastSettlement = (context: Context, claim: Claim): Entry<{ status: Status }> | undefined =>
  ledgerOf(context).about<{ status: Status }>("settlement", claim.subject, 1)[0];

export const statusOf = (context: Context, claim: Claim): Status =>
  lastSettlement(context, claim)?.facts.status ?? "locked";

/** An actor's latest. A subagent that has none works under its session's. */
export function ownClaim(context: Context): Claim | undefined {
  const claims = recentClaims(context);
  return [context.actor, sessionOf(context.actor)]
    .map((actor) => claims.find((claim) => claim.actor === actor))
    .find(Boolean);
}

const openClaims = databaseCache<Claim | undefined>();

/** Asked before every command, so the answer is kept until the ledger is next written to. */
export function openClaim(context: Context): Claim | undefined {
  return openClaims(ledgerOf(context).db, `${context.actor} ${context.project.root}`, () => {
    const claim = ownClaim(context);
    return claim && statusOf(context, claim) !== "validated" ? claim : undefined;
  });
}
