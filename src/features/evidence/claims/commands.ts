import * as v from "valibot";
import { EXIT, Failure, messageOf } from "../../../core/base/failure.ts";
import { wholeNumber } from "../../../core/base/issues.ts";
import { ageOf, columns } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { switchedOff } from "../../../core/operation/schemas.ts";
import { Evidence } from "../checks/standing.ts";
import { lineOf } from "../checks/wording.ts";
import { Workspace } from "../checks/workspace.ts";
import { worktreeId } from "../ledger/ledger.ts";
import { assess, recordSettlement } from "./assess.ts";
import { mustFindClaim, sealClaim } from "./claims.ts";
import type { Claim } from "./recorded.ts";
import { recentClaims, statusOf } from "./recorded.ts";
import { runFor } from "./running.ts";
import { SPEC_FIELDS, type Spec, specOf, warningsOn } from "./spec.ts";
import { commandsFor, renderAssessment } from "./wording.ts";

const SPEC_CLI = {
  flags: { falsifiers: "falsifier" },
  only: ["from_file", "auto", "predicted_outcome"],
  help: {
    intent: "What the change is to do",
    scope_path: "A file, folder or glob that it may change. Repeat it for more",
    falsifiers: "A check's name or a command that fails until the change works",
    must_not_break: "A check's name or a command that must still pass",
    predicted_outcome: "A note, which nothing evaluates",
    from_file: "A TOML file with these fields",
    from_checks: "All of the project's checks must pass, and with no other falsifier they are the falsifiers",
    auto: "Read RUTTER_INTENT, RUTTER_SCOPE_PATH, RUTTER_FALSIFIERS_JSON and RUTTER_MUST_NOT_BREAK_JSON, or CHIMERA_ ones",
  },
};
const BY_ID = { positionals: ["id"], help: { id: "By default, your own latest" } };

const renderSpec = ({ intent, scope_path, falsifiers, must_not_break }: Spec): string[] =>
  columns([
    ["intent", intent],
    ["scope", scope_path.join(" ")],
    ...falsifiers.map((one) => ["falsifier", one]),
    ...must_not_break.map((one) => ["must not break", one]),
  ]);

const lock = defineOperation({
  name: "claim_lock",
  summary:
    "If the user asks for a claim: before the change, seal its intent, its paths, falsifiers (checks or commands that fail until it works) and what must not break.",
  tier: "write",
  input: v.strictObject({ ...SPEC_FIELDS, dry_run: switchedOff }),
  cli: {
    ...SPEC_CLI,
    only: [...SPEC_CLI.only, "dry_run"],
    help: { ...SPEC_CLI.help, dry_run: "Show the claim; run and store nothing" },
  },
  ignoresConfig: true,
  async run({ dry_run, ...input }, context) {
    const first = await Workspace.of(context);
    const spec = specOf(input, first, context);
    const warnings = warningsOn(spec, first);
    if (dry_run) return { id: null, seal: null, spec, warnings, falsifiers: [] };
    const ran = await runFor(spec.falsifiers, context.actor, context);
    const evidence = new Evidence(ran.size > 0 ? await Workspace.of(context) : first, context);
    const falsifiers = spec.falsifiers.map((text) => ran.get(text) ?? evidence.of(evidence.workspace.resolve(text)));
    const { subject, hash, facts } = sealClaim(
      spec,
      falsifiers.map(({ outcome }) => outcome),
      evidence.workspace,
      context,
    );
    return {
      id: subject,
      seal: hash,
      spec,
      warnings,
      falsifiers: falsifiers.map((one, at) => ({ ...one, failed_first: facts.at_first[at] === "failed" })),
    };
  },
  render({ id, spec, warnings, falsifiers }) {
    if (!id) return [...renderSpec(spec), ...warnings, "Nothing was run or stored."].join("\n");
    const notRed = falsifiers.filter(({ failed_first }) => !failed_first);
    const next =
      notRed.length > 0
        ? `A falsifier must be seen to fail before the fix. Write its test, then run ${commandsFor(notRed)}.`
        : "Every falsifier has been seen to fail, as it should.";
    return [`Locked ${id}.`, ...falsifiers.map(lineOf), ...warnings, next].join("\n");
  },
});

const validate = defineOperation({
  name: "claim_validate",
  summary: "Say whether a claim could be locked, and what is weak in it. Exits 1 if it could not.",
  tier: "shell",
  input: v.strictObject(SPEC_FIELDS),
  cli: SPEC_CLI,
  ignoresConfig: true,
  async run(input, context) {
    const workspace = await Workspace.of(context);
    try {
      const spec = specOf(input, workspace, context);
      return { valid: true, spec, warnings: warningsOn(spec, workspace) };
    } catch (error) {
      throw new Failure("invalid_claim", messageOf(error));
    }
  },
  render: ({ spec, warnings }) => [...renderSpec(spec), ...warnings, "The claim is valid."].join("\n"),
});

function requireHere(claim: Claim, context: Context): Claim {
  if (claim.facts.worktree === worktreeId(context.project)) return claim;
  throw new Failure(
    "other_worktree",
    `${claim.subject} was locked in another worktree. Run this there.`,
    EXIT.unobserved,
  );
}

const settle = defineOperation({
  name: "claim_settle",
  summary:
    "Settle a claim: contradiction, scope drift, a falsifier that never failed, and tests weakened since the lock.",
  tier: "write",
  input: v.strictObject({ id: v.optional(v.string()) }),
  cli: BY_ID,
  ignoresConfig: true,
  async run({ id }, context) {
    const claim = requireHere(mustFindClaim(context, id), context);
    const texts = [...(claim.spec?.falsifiers ?? []), ...(claim.spec?.must_not_break ?? [])];
    const ran = await runFor([...new Set(texts)], claim.actor, context);
    const assessment = assess(claim, new Evidence(await Workspace.of(context), context), context);
    recordSettlement(claim, assessment, context);
    // What was just tried says more than the ledger's summary of it.
    for (const [at, standing] of [...assessment.falsifiers, ...assessment.must_not_break].entries()) {
      const { output, failures, reason } = ran.get(texts[at] as string) ?? {};
      if (standing.outcome !== "passed")
        Object.assign(standing, { output, failures, reason: reason ?? standing.reason });
    }
    return assessment;
  },
  render: renderAssessment,
  exitCode: ({ status }) =>
    status === "validated" ? EXIT.done : status === "unsettled" ? EXIT.unobserved : EXIT.failed,
});

const list = defineOperation({
  name: "claim_list",
  summary: "List this worktree's claims, newest first, as they were last settled.",
  tier: "read",
  input: v.strictObject({ limit: v.optional(wholeNumber(1, 1000), 20) }),
  cli: { help: { limit: "How many" } },
  ignoresConfig: true,
  run: ({ limit }, context) => ({
    claims: recentClaims(context, limit).map((claim) => ({
      id: claim.subject,
      at: new Date(claim.at).toISOString(),
      actor: claim.actor,
      status: statusOf(context, claim),
      intent: claim.spec?.intent ?? null,
    })),
  }),
  render: ({ claims }) =>
    columns(
      claims.map(({ id, at, status, intent }) => [id, ageOf(at), status, intent?.slice(0, 100) ?? "(erased)"]),
    ).join("\n") || "No claim has been locked here.",
});

const show = defineOperation({
  name: "claim_show",
  summary: "Show a claim, and how it stands on the evidence now.",
  tier: "read",
  input: v.strictObject({ id: v.optional(v.string()) }),
  cli: BY_ID,
  ignoresConfig: true,
  async run({ id }, context) {
    const claim = requireHere(mustFindClaim(context, id), context);
    const { actor, at, hash, spec = null } = claim;
    return {
      ...assess(claim, new Evidence(await Workspace.of(context), context), context),
      actor,
      at: new Date(at).toISOString(),
      seal: hash,
      spec,
    };
  },
  render: (claim) =>
    [
      ...(claim.spec ? renderSpec(claim.spec).slice(0, 2) : []),
      `Locked ${ageOf(claim.at)} by ${claim.actor}.`,
      renderAssessment(claim),
    ].join("\n"),
});

export const CLAIM_COMMANDS = [lock, validate, settle, list, show];
