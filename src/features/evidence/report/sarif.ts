import { type SarifFinding, sarifOf } from "../../../core/base/sarif.ts";
import { CAVEAT, whyNotVerified } from "./outline.ts";
import type { Xray } from "./xray.ts";

const TITLES = {
  failed: "A check on this file fails",
  stale: "This file's checks have not run on the files as they are",
  dark: "This file has no evidence",
  drift: "This file is outside its claim's scope",
  weakened: "Tests ask less than they did",
  untested: "No test ran these changed lines",
};

export function asSarif(report: Xray): string {
  const findings = report.files.flatMap((file) => {
    const { path, state, drift, weakened, untested } = file;
    const finding = (kind: keyof typeof TITLES, detail?: string | false, line?: number): SarifFinding => ({
      rule: `evidence/${kind}`,
      title: TITLES[kind],
      level: kind === "failed" ? "error" : kind === "untested" ? "note" : "warning",
      message: `${TITLES[kind]}${detail ? `: ${detail}` : ""}.`,
      path,
      line,
    });
    return [
      ...(state === "verified" ? [] : [finding(state, whyNotVerified(file, report))]),
      ...(drift ? [finding("drift")] : []),
      ...weakened.map(({ detail }) => finding("weakened", detail)),
      ...(untested === "all"
        ? [finding("untested", "no test loads the file")]
        : untested.map(([first, last]) => finding("untested", `${first} to ${last}`, first))),
    ];
  });
  const notes = [
    CAVEAT,
    report.ledger_damage ?? [],
    report.claims.map(({ id, status }) => `The claim ${id} is ${status}.`),
    report.denials.map(({ rule, count }) => `The guard's rule ${rule} denied ${count} of the calls.`),
  ];
  return sarifOf(findings, { isComplete: report.ledger_damage === null, notes: notes.flat() });
}
