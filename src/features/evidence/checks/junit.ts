import { Parser } from "htmlparser2";
import type { TestResults } from "../../../core/runners/runner.ts";
import { Tally } from "../../../core/runners/tally.ts";

/** A report that was cut off lacks the cases that it would have ended with. */
const isWhole = (xml: string): boolean => /<\/testsuites?>\s*(?:<!--[^>]*>\s*)?$|<testsuites?\b[^<]*\/>\s*$/.test(xml);

/** By the cases themselves, since the totals that a suite states are often left out, or repeated. */
export function resultsInJunit(reports: string[]): TestResults | undefined {
  if (reports.length === 0 || !reports.every(isWhole)) return undefined;
  const tally = new Tally();
  let kind: "passed" | "failed" | "skipped" | undefined;
  let title = "";
  let failure: { message: string; body: string } | undefined;
  const onopentag = (tag: string, { status = "", classname, name, message = "" }: Record<string, string>): void => {
    if (tag === "testcase" || tag === "testsuite") title = [...new Set([classname, name])].filter(Boolean).join(".");
    if (tag === "testcase") kind = /^(?:notrun|disabled|skipped)$/.test(status) ? "skipped" : "passed";
    else if (tag === "skipped" && kind === "passed") kind = "skipped";
    else if (tag === "failure" || tag === "error") {
      failure = { message, body: "" };
      if (kind) kind = "failed";
      else tally.count({ failed: 1 });
    }
  };
  const ontext = (text: string): void => {
    if (failure) failure.body += text;
  };
  const onclosetag = (tag: string): void => {
    if (failure) {
      tally.failing(title);
      for (const line of (failure.message || failure.body).split("\n")) tally.follow(line);
      failure = undefined;
    } else if (tag === "testcase" && kind) {
      tally.count({ [kind]: 1 });
      kind = undefined;
    }
  };
  tally.count({});
  for (const xml of reports) new Parser({ onopentag, ontext, onclosetag }, { xmlMode: true }).end(xml);
  return { counts: tally.counts, failures: tally.failures };
}
