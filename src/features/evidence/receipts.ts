// What a session did, told from the ledger alone. Its outcome is never given by hand.
import { Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { RunFacts, RunText } from "./checks/runs.ts";
import { overall, type State } from "./checks/standing.ts";
import { countsOf } from "./checks/wording.ts";
import { type Entry, ledgerOf } from "./ledger/ledger.ts";
import { chainDamage } from "./ledger/verify.ts";
import { CAVEAT, type Outline } from "./report/outline.ts";

export interface Receipt {
  session: string;
  label: string | null;
  agent: string | null;
  model: string | null;
  started_at: string;
  ended_at: string | null;
  /** Of its last claim, and of the last run of each check and command when it ran. */
  outcome: State;
  runs: (Pick<RunFacts, "outcome" | "tests" | "check" | "expected_failure"> & {
    seq: number;
    command: string;
    repaired: string[] | null;
  })[];
  claims: { id: string; status: string }[];
  tool_calls: number;
  denials: string[];
  ledger_damage: string | null;
}

/** The latest to have been active first. */
export function sessionIds(context: Context, limit: number): string[] {
  const sql =
    "SELECT session FROM entry WHERE kind IN ('session', 'run', 'claim') GROUP BY session ORDER BY max(seq) DESC LIMIT ?";
  return ledgerOf(context).catchUp().db.query(sql).values(limit).flat() as string[];
}

export function findSession(context: Context, given: string | undefined): string {
  const ids = sessionIds(context, given && given !== "latest" ? -1 : 1);
  const found =
    given && given !== "latest" ? (ids.includes(given) ? [given] : ids.filter((id) => id.includes(given))) : ids;
  if (found.length === 1) return found[0] as string;
  const why =
    found.length > 1
      ? `${given} fits several sessions`
      : given && given !== "latest"
        ? `There is no session ${given.slice(0, 80)}`
        : "No session is recorded";
  throw new Failure("not_found", `${why}. \`rutter session list\` lists them.`);
}

export function receiptOf(session: string, context: Context, verifies = true): Receipt {
  const ledger = ledgerOf(context);
  const entries = ledger.entries("session = ? AND kind != 'call'", [session]).reverse();
  const ofKind = <Facts>(kind: string): Entry<Facts>[] =>
    entries.filter((entry) => entry.kind === kind) as Entry<Facts>[];
  const marks = ofKind<{ phase: string; agent?: string; model?: string }>("session");
  const runs = ofKind<RunFacts>("run");
  const lastRuns = new Map(runs.filter(({ facts }) => !facts.expected_failure).map((run) => [run.subject, run.facts]));
  const damage = (verifies && chainDamage(ledger, entries[0]?.seq)[0]?.detail) || null;
  const claims = ofKind("claim").map(({ subject }) => ({
    id: subject,
    status: ledger.about<{ status: string }>("settlement", subject, 1)[0]?.facts.status ?? "locked",
  }));
  const ofClaim = claims.at(-1)?.status ?? "validated";
  const outcome = overall([
    ...lastRuns.values(),
    ...(ofClaim === "validated"
      ? []
      : [{ outcome: ofClaim === "locked" || ofClaim === "unsettled" ? ("unobserved" as const) : ("failed" as const) }]),
  ]);
  const timeOf = (entry: Entry<unknown> | undefined): string | null =>
    entry ? new Date(entry.at).toISOString() : null;
  return {
    session,
    label: marks.map((mark) => ledger.textOf<{ label: string }>(mark)?.label).find(Boolean) ?? null,
    agent: marks[0]?.facts.agent ?? runs[0]?.facts.agent ?? null,
    model: [...marks, ...runs].map(({ facts }) => facts.model).find(Boolean) ?? null,
    started_at: timeOf(entries[0]) ?? "",
    ended_at: marks.at(-1)?.facts.phase === "end" ? timeOf(marks.at(-1)) : null,
    outcome: damage && outcome === "passed" ? "unobserved" : outcome,
    runs: runs.map((run) => {
      const { outcome: own = "unobserved", tests, check, expected_failure, repairs } = run.facts;
      return {
        seq: run.seq,
        check,
        command: ledger.textOf<RunText>(run)?.command ?? "(erased)",
        outcome: own,
        tests,
        expected_failure,
        repaired: repairs?.files ?? null,
      };
    }),
    claims,
    tool_calls: ledger.db
      .query("SELECT count(*) FROM entry WHERE session = ? AND kind = 'call'")
      .values(session)[0]?.[0] as number,
    denials: ofKind<{ decision: string; shadow?: boolean; rules: string[] }>("decision").flatMap(({ facts }) =>
      facts.decision === "deny" && !facts.shadow ? facts.rules.join(", ") : [],
    ),
    ledger_damage: damage,
  };
}

export function receiptOutline({
  session,
  label,
  agent,
  model,
  started_at,
  ended_at,
  outcome,
  runs,
  claims,
  tool_calls,
  denials,
  ledger_damage,
}: Receipt): Outline {
  const notesOn = ({ tests, expected_failure, repaired }: Receipt["runs"][number]): string =>
    [
      tests && countsOf(tests),
      expected_failure && "expected to fail",
      repaired && `repaired${repaired.length > 0 ? ` by changing ${repaired.slice(0, 5).join(", ")}` : ""}`,
    ]
      .filter(Boolean)
      .join("; ");
  const tables = [
    {
      title: "Runs",
      rows: [["State", "Command", "Notes"], ...runs.slice(-200).map((run) => [run.outcome, run.command, notesOn(run)])],
    },
    { title: "Claims", rows: [["State", "Claim"], ...claims.map(({ id, status }) => [status.replace("_", " "), id])] },
    {
      title: "Calls that the guard denied",
      rows: [
        ["Rule", "Times"],
        ...[...Map.groupBy(denials, (rule) => rule)].map(([rule, all]) => [rule, `${all.length}`]),
      ],
    },
  ];
  return {
    title: "Session receipt",
    summary: [
      `${session}${label ? ` (${label})` : ""}: ${outcome}, going by its last claim and the last run of each command. \`rutter check status\` says what holds now.`,
      `${[agent, model].filter(Boolean).join(", ") || "Unknown agent"}; from ${started_at}${ended_at ? ` to ${ended_at}` : ", not ended"}; ${counted(runs.length, "run")}, ${counted(tool_calls, "tool call")}.`,
      ...(ledger_damage ? [`The ledger is damaged. ${ledger_damage}`] : []),
    ],
    tables: tables.filter(({ rows }) => rows.length > 1),
    closing: CAVEAT,
  };
}
