import { handOver } from "../../core/base/environment.ts";
import { writeAtomically } from "../../core/base/files.ts";
import { covers } from "../../core/base/globs.ts";
import { listed } from "../../core/base/words.ts";
import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { redactedData } from "../../core/secrets/redaction.ts";
import { Evidence } from "./checks/standing.ts";
import { lineOf } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { assess, recordSettlement } from "./claims/assess.ts";
import { ownClaim, statusOf } from "./claims/recorded.ts";
import { commandsFor, renderAssessment } from "./claims/wording.ts";
import { hasLedger } from "./ledger/ledger.ts";
import { evidenceDir } from "./places.ts";
import { asMarkdown } from "./report/formats.ts";
import { outlineOf } from "./report/outline.ts";
import { xray } from "./report/xray.ts";

/** It repeats the ledger, so a failure to write it costs nothing. */
async function writeReport(context: Context, evidence: Evidence): Promise<void> {
  const text = asMarkdown(outlineOf(redactedData(await xray(undefined, context, evidence))));
  writeAtomically(`${evidenceDir(context.project)}/PR_EVIDENCE.md`, text, 0o600, false);
}

export async function atTurnEnd(
  { wasHeld }: EventOf<"turn-end" | "subagent-end">,
  facts: Facts,
): Promise<Decision | undefined> {
  const context = facts.here();
  const { project } = context;
  const turn = await facts.turn();
  const latest = hasLedger(project) ? ownClaim(context) : undefined;
  const isClaimed =
    latest !== undefined && (turn.hasWorked || (!latest.facts.from_prompt && latest.at > turn.startedAt));
  const changes = await turn.changes();
  if (changes.length === 0 && !isClaimed) return undefined;
  // A person relies on the report, so it comes from git; and it may take a while.
  handOver();

  const workspace = await Workspace.of(context, await facts.files(project));
  const edits = changes.filter(({ path, exists }) => !exists || workspace.tree.has(path)).map(({ path }) => path);
  const evidence = new Evidence(workspace, context);
  const isUntouched = latest?.facts.from_prompt && edits.length === 0;
  const found = latest && !isUntouched ? assess(latest, evidence, context) : undefined;
  // Only a contradiction opens a validated claim again.
  const assessment =
    latest && (found?.status === "contradicted" || statusOf(context, latest) !== "validated") ? found : undefined;
  async function record(): Promise<void> {
    if (latest && assessment) recordSettlement(latest, assessment, context);
    if (edits.length > 0 || assessment) await writeReport(context, evidence);
  }

  const touched =
    edits.length > 0
      ? workspace
          .checks()
          .filter((check) => edits.some((path) => covers(check.scope, path)) && workspace.mayRun(check, true))
      : [];
  const standings = touched.map((check) => evidence.of(check));
  // Running it again would not help where Rutter itself has just tried.
  const lacking = standings.filter(
    ({ outcome, by }) => outcome === "stale" || (outcome === "unobserved" && by !== "cli" && by !== "mcp"),
  );
  const isContradicted = assessment?.status === "contradicted";
  if (!wasHeld && (isContradicted || lacking.length > 0)) {
    const lines = [
      assessment && isContradicted && `${renderAssessment(assessment)}\nMend that, then run \`rutter claim settle\`.`,
      lacking.length > 0 &&
        `You changed ${listed(edits)}, and these checks have no fresh evidence:\n${lacking.map(lineOf).join("\n")}\nRun ${commandsFor(lacking)}.`,
    ];
    const reason = inert(`Rutter: ${lines.filter(Boolean).join("\n")} If you cannot, tell the user what is unchecked.`);
    return { stop: { decision: "deny", reason }, record };
  }

  const open = [
    ...standings
      .filter(({ outcome }) => outcome !== "passed")
      .map(({ name, outcome }) => `${name} is ${outcome === "failed" ? "failing" : outcome}`),
    ...(assessment && assessment.status !== "validated"
      ? [`the claim's status is "${assessment.status.replace("_", " ")}"`]
      : []),
  ];
  return { notice: open.length > 0 ? inert(`Rutter: ${open.join(", ")}. See \`rutter report\`.`) : undefined, record };
}
