import { Parser } from "htmlparser2";
import type { TestCounts } from "../runners/runner.ts";

/** By the cases themselves, since the totals that a suite states are often left out, or repeated. */
export function countsInJunit(xml: string): TestCounts | undefined {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  let kind: keyof typeof counts | undefined;
  const onopentag = (name: string, { status }: Record<string, string>): void => {
    if (name === "testcase") kind = /^(?:notrun|disabled|skipped)$/.test(status ?? "") ? "skipped" : "passed";
    else if (name === "skipped" && kind === "passed") kind = "skipped";
    else if ((name === "failure" || name === "error") && kind) kind = "failed";
    else if (name === "failure" || name === "error") counts.failed++;
  };
  const onclosetag = (name: string): void => {
    if (name !== "testcase" || !kind) return;
    counts[kind]++;
    kind = undefined;
  };
  new Parser({ onopentag, onclosetag }, { xmlMode: true }).end(xml);
  // One that was cut off lacks the cases that it would have ended with.
  return /<\/testsuites?>\s*(?:<!--[^>]*>\s*)?$|<testsuites?\b[^<]*\/>\s*$/.test(xml) ? counts : undefined;
}
