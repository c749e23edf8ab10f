import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { namesIn, readOwn, writeAtomically } from "../../../core/base/files.ts";
import type { Scope } from "../../../core/base/globs.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import { type Context, spelled } from "../../../core/operation/context.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { Snapshot } from "../../../core/worktree/tree.ts";
import { scopeOfPaths } from "../checks/inputs.ts";
import type { State } from "../checks/standing.ts";
import type { Workspace } from "../checks/workspace.ts";
import { type Entry, ledgerOf, worktreeId, writableLedger } from "../ledger/ledger.ts";
import { claimPath, type OpenScope } from "../places.ts";
import { currentSession } from "../sessions.ts";
import { noteTurn } from "../turns.ts";
import { watchCommands } from "../watching.ts";
import type { Spec } from "./spec.ts";
import { isWatched, type Shape, shapeOf } from "./weakening.ts";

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

const withSpec = (context: Context, entry: Entry<ClaimFacts>): Claim => ({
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

export function mustFindClaim(context: Context, id: string | undefined): Claim {
  const [entry] = id ? ledgerOf(context).about<ClaimFacts>("claim", id.trim().toLowerCase()) : [];
  const claim = id ? entry && withSpec(context, entry) : ownClaim(context);
  if (claim) return claim;
  throw new Failure(
    "not_found",
    `${id ? `There is no claim ${id.slice(0, 40)}` : "You have locked no claim here"}. ${spelled(context, "claim_list")} lists them.`,
  );
}

/** The project's files that a claim's commands name, such as a script. */
export const scriptsOf = ({ falsifiers, must_not_break }: Spec): string[] =>
  [...falsifiers, ...must_not_break]
    .flatMap((command) => command.match(/[\w./-]*(?:test|check|verify|lint|ci)[\w./-]*|[\w./-]+\.(?:sh|bash)\b/g) ?? [])
    .map((word) => word.replace(/^\.\//, ""));

export function sealClaim(
  spec: Spec,
  atFirst: State[],
  workspace: Workspace,
  context: Context,
  fromPrompt?: boolean,
): Claim {
  const { project, actor } = context;
  const { snapshot } = workspace.tree;
  const watched = Object.keys(snapshot.dirty).filter((path) => isWatched(path, scriptsOf(spec)));
  const facts: ClaimFacts = {
    worktree: worktreeId(project),
    scope: scopeOfPaths(spec.scope_path),
    snapshot,
    at_first: atFirst,
    from_prompt: fromPrompt,
    shapes: Object.fromEntries(watched.map((path) => [path, shapeOf(path, textAt(`${project.root}/${path}`))])),
  };
  const open = ownClaim(context);
  if (
    open?.actor === actor &&
    Bun.deepEquals(open.spec?.falsifiers, spec.falsifiers) &&
    statusOf(context, open) !== "validated"
  ) {
    const { snapshot: first, shapes, at_first, since = open.seq } = open.facts;
    Object.assign(facts, {
      snapshot: first,
      shapes,
      since,
      at_first: at_first.map((state, at) => (state === "failed" ? state : atFirst[at])),
    });
  }
  const id = `clm_${crypto.getRandomValues(new Uint8Array(8)).toHex()}`;
  writableLedger(context).append([
    { kind: "claim", actor, session: currentSession(context).id, subject: id, facts, text: spec },
  ]);
  const scope: OpenScope = { id, root: project.root, scope: facts.scope, paths: spec.scope_path };
  writeAtomically(claimPath(project, actor), JSON.stringify(scope), 0o600, false);
  watchCommands(project, [...spec.falsifiers, ...spec.must_not_break]);
  if (!fromPrompt) noteTurn(project, actor, {});
  return mustFindClaim(context, id);
}

export function closeClaim(context: Context, claim: Claim): void {
  if (ownClaim({ ...context, actor: claim.actor })?.subject === claim.subject)
    rmSync(claimPath(context.project, claim.actor), { force: true });
}

/** Hooks must not hold an agent to the scope of a claim that the ledger no longer has. */
export function dropLostClaims(context: Context): undefined {
  const folder = dirname(claimPath(context.project, ""));
  for (const name of namesIn(folder)) {
    const [scope] = Bun.JSONL.parseChunk(readOwn(`${folder}/${name}`) ?? "").values as OpenScope[];
    if (ledgerOf(context).about("claim", scope?.id ?? "", 1).length === 0) rmSync(`${folder}/${name}`, { force: true });
  }
}
