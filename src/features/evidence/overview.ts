import { counted, listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { type Figure, inWords, type Need, type Overview, subjectsOf } from "../../core/operation/overview.ts";
import { historyOf } from "./checks/history.ts";
import { subjectOf } from "./checks/runs.ts";
import { DAMAGED, Evidence, type State } from "./checks/standing.ts";
import { Workspace } from "./checks/workspace.ts";
import { hasLedger, ledgerOf } from "./ledger/ledger.ts";
import { CHECK_MEANINGS } from "./meanings.ts";

/** A pass counts only once the chain from it to the end is verified, which takes about 3 ms for each thousand entries. */
const ENTRIES_VERIFIED = 3000;
const TOO_FAR_BACK = "It is too far back in the ledger to verify at a glance.";

const FLAKY_WITHIN = 10;

const UNUSED: Overview = { summary: "No check has been run.", begin: "rutter check" };

class RecentEvidence extends Evidence {
  override doubtAbout(seq: number): string | undefined {
    return (this.ledger.last()?.seq ?? 0) - seq > ENTRIES_VERIFIED ? TOO_FAR_BACK : super.doubtAbout(seq);
  }
}

export async function overviewOf(context: Context): Promise<Overview> {
  const { project } = context;
  if (!hasLedger(project) || !ledgerOf(context).db.query("SELECT 1 FROM entry WHERE kind = 'run'").get()) return UNUSED;
  const evidence = new RecentEvidence(await Workspace.of(context), context);
  const checks = evidence.workspace.checks().map((check) => ({ ...evidence.of(check), check }));
  if (checks.length === 0) return { summary: "The project has no checks.", begin: "rutter check init" };
  const namesOf = (some: typeof checks): string[] => some.map(({ check }) => check.name);
  const having = (state: State): string[] =>
    namesOf(checks.filter(({ outcome, reason }) => outcome === state && reason !== TOO_FAR_BACK));
  const failed = having("failed");
  const flaky = namesOf(
    checks.filter(({ check }) =>
      historyOf(context, subjectOf(project, check), FLAKY_WITHIN).runs.some((run) => run.flaky),
    ),
  );
  const damage = checks.find(({ reason }) => reason?.startsWith(DAMAGED))?.reason;

  const needs: Need[] = [];
  if (damage) needs.push({ kind: "ledger", text: damage, command: "rutter ledger verify", isUrgent: true });
  if (failed.length > 0) {
    const text = `${counted(failed.length, "check fails", "checks fail")} on the files as they are: ${listed(failed)}.`;
    needs.push({ kind: "failed", ...subjectsOf(failed), text, command: "rutter check --changed", isUrgent: true });
  }
  if (flaky.length > 0) {
    const text = `${listed(flaky)} passed and failed on the same files in the last ${FLAKY_WITHIN} runs.`;
    needs.push({ kind: "flaky", ...subjectsOf(flaky), text: `Flaky: ${text}`, command: "rutter check history" });
  }
  const figures: Figure[] = [
    { label: "passed", value: having("passed").length, tone: "good" },
    { label: "failed", value: failed.length, tone: "bad" },
    { label: "stale", value: having("stale").length, tone: "warn", meaning: CHECK_MEANINGS.stale },
    { label: "unobserved", value: having("unobserved").length, meaning: CHECK_MEANINGS.unobserved },
  ];
  const unverified = checks.filter(({ reason }) => reason === TOO_FAR_BACK).length;
  if (unverified > 0) figures.push({ label: "passed long ago, unverified", value: unverified });
  return {
    summary: `${counted(checks.length, "check")}: ${inWords(figures)}`,
    needs,
    figures,
    shares: { label: "Checks, on the files as they are", parts: figures },
  };
}
