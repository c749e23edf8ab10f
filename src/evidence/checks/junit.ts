import { Parser } from "htmlparser2";
import type { TestCounts } from "./test-counts.ts";

/** By the cases themselves, since the totals that a suite states are often left out, or repeated. */
export function countsInJunit(xml: string): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  let kind: keyof TestCounts = "passed";
  const onopentag = (name: string): void => {
    if (name === "testcase") kind = "passed";
    if (name === "failure" || name === "error") kind = "failed";
    if (name === "skipped" && kind === "passed") kind = "skipped";
  };
  new Parser({ onopentag, onclosetag: (name) => name === "testcase" && counts[kind]++ }, { xmlMode: true }).end(xml);
  return counts;
}
