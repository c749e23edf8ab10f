import { writeAtomically } from "../../core/base/files.ts";
import { listed } from "../../core/base/words.ts";
import type { Turn } from "../../core/call/ended-call.ts";
import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { redactedData } from "../../core/secrets/redaction.ts";
import type { Evidence } from "./checks/standing.ts";
import { assess, recordSettlement } from "./claims/assess.ts";
import { ownClaim, statusOf } from "./claims/recorded.ts";
import { renderAssessment } from "./claims/wording.ts";
import { hasLedger } from "./ledger/ledger.ts";
import { evidenceDir } from "./places.ts";
import { asMarkdown } from "./report/formats.ts";
import { outlineOf } from "./report/outline.ts";
import { xray } from "./report/xray.ts";
import { evidenceIn } from "./wanted.ts";

/** It repeats the ledger, so a failure to write it costs nothing. */
async function writeReport(context: Context, evidence: Evidence): Promise<void> {
  const text = asMarkdown(outlineOf(redactedData(await xray(undefined, context, evidence))));
  writeAtomically(`${evidenceDir(context.project)}/PR_EVIDENCE.md`, text, 0o600, false);
}

async function inWorktree(turn: Turn, wasHeld: boolean, facts: Facts): Promise<Decision | undefined> {
  const { context } = turn;
  const { project } = context;
  const latest = hasLedger(project) ? ownClaim(context) : undefined;
  const isClaimed =
    latest !== undefined && (turn.hasWorked || (!latest.facts.from_prompt && latest.at > turn.startedAt));
  const changes = await turn.changes();
  if (changes.length === 0 && !isClaimed) return undefined;

  const evidence = await evidenceIn(project, facts);
  const edits = changes
    .filter(({ path, exists }) => !exists || evidence.workspace.tree.has(path))
    .map(({ path }) => path);
  const isUntouched = latest?.facts.from_prompt && edits.length === 0;
  const found = latest && !isUntouched ? assess(latest, evidence, context) : undefined;
  // Only a contradiction opens a validated claim again.
  const assessment =
    latest && (found?.status === "contradicted" || statusOf(context, latest) !== "validated") ? found : undefined;
  async function record(): Promise<void> {
    if (latest && assessment) recordSettlement(latest, assessment, context);
    // There is one such file, and it is about the worktree that the session is in.
    const isSessions = facts.event.kind === "turn-end" && project.root === facts.here().project.root;
    if (isSessions && (edits.length > 0 || assessment)) await writeReport(context, evidence);
  }

  const why = `You changed ${listed(edits)}, and there is no fresh evidence for that.`;
  const wants = edits.length > 0 ? [{ project, of: { edits }, why, holds: !wasHeld }] : undefined;
  if (!assessment || assessment.status === "validated") return { wants, record };
  if (assessment.status === "contradicted" && !wasHeld) {
    const reason = `Rutter: ${renderAssessment(assessment)}\nMend that, then run \`rutter claim settle\`. If you cannot, tell the user.`;
    return { wants, record, stop: { decision: "deny", reason: inert(reason) } };
  }
  return {
    wants,
    record,
    notice: `Rutter: the claim's status is "${assessment.status.replace("_", " ")}". See \`rutter report\`.`,
  };
}

export async function atTurnEnd(
  { kind, wasHeld }: EventOf<"turn-end" | "subagent-end">,
  facts: Facts,
): Promise<Decisions> {
  // What a subagent leaves in its session's worktree is for the session to check, once all who work there are done.
  const turns = (await facts.turns()).filter(
    ({ context }) => kind === "turn-end" || context.project.root !== facts.context.project.root,
  );
  return Promise.all(turns.map((turn) => inWorktree(turn, wasHeld, facts)));
}
