import { Failure } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { scopeOfPaths } from "../checks/inputs.ts";
import type { State } from "../checks/standing.ts";
import type { Workspace } from "../checks/workspace.ts";
import { ledgerOf, worktreeId, writableLedger } from "../ledger/ledger.ts";
import { currentSession } from "../sessions.ts";
import type { Claim, ClaimFacts } from "./recorded.ts";
import { ownClaim, statusOf, withSpec } from "./recorded.ts";
import type { Spec } from "./spec.ts";
import { isWatched, shapeOf } from "./weakening.ts";

export function mustFindClaim(context: Context, id: string | undefined): Claim {
  const [entry] = id ? ledgerOf(context).about<ClaimFacts>("claim", id.trim().toLowerCase()) : [];
  const claim = id ? entry && withSpec(context, entry) : ownClaim(context);
  if (claim) return claim;
  throw new Failure(
    "not_found",
    `${id ? `There is no claim ${id.slice(0, 40)}` : "You have locked no claim here"}. \`rutter claim list\` lists them.`,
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

  return mustFindClaim(context, id);
}
