import type { Runner, TestCounts, TestResults } from "./runner.ts";

// Reads how many tests ran from what a runner prints, line by line.

type Tally = Partial<TestCounts>;

const WORDS: Record<string, keyof TestCounts> = {
  pass: "passed",
  passed: "passed",
  passing: "passed",
  xpassed: "passed",
  fail: "failed",
  failed: "failed",
  failing: "failed",
  error: "failed",
  errors: "failed",
  cancelled: "failed",
  skip: "skipped",
  skipped: "skipped",
  todo: "skipped",
  pending: "skipped",
  ignored: "skipped",
  xfailed: "skipped",
};

/** As in "3 passed, 1 failed". */
function listed(text: string): Tally {
  const tally: Tally = {};
  for (const [, count, word = ""] of text.matchAll(/(\d+) ([a-z]+)/g)) {
    const kind = WORDS[word];
    if (kind) tally[kind] = (tally[kind] ?? 0) + Number(count);
  }
  return tally;
}

const SUMMARIES: [RegExp, (match: string[]) => Tally][] = [
  // pytest
  [/^=* ?((?:\d+ [a-z ]+,? )+)in [\d.]+s(?: \([\d:]+\))? ?=*$/, ([, text = ""]) => listed(text)],
  // jest, vitest, cargo test and nextest
  [/^\s*(?:Tests:?\s+(?=\d)|test result: \w+\. |Summary \[.*run: )(.*)/, ([, text = ""]) => listed(text)],
  // bun test and mocha
  [/^ +(\d+ (?:pass|fail|skip|todo|passing|failing|pending))(?: \(\w+\))?$/, ([, text = ""]) => listed(text)],
  // node --test, which counts a file with no test in it as one that passed
  [/^(?:#|ℹ) +(pass|fail|skipped|todo|cancelled) +(\d+)$/, ([, word, count]) => listed(`${count} ${word}`)],
  [/^(?:ok \d+ - |✔ )\S+\.[cm]?[jt]s(?: \([\d.]+ms\))?$/, () => ({ passed: -1 })],
  // go test with -v or -json
  [/^--- (PASS|FAIL|SKIP): /, ([, word = ""]) => listed(`1 ${word.toLowerCase()}`)],
  [/^\{.*"Action":"(pass|fail|skip)".*"Test":"[^"/]+"/, ([, word]) => listed(`1 ${word}`)],
  // unittest, which gives the total first
  [/^Ran (\d+) tests? in [\d.]+s$/, ([, count]) => ({ passed: Number(count) })],
  [
    /^(?:OK|FAILED) \(((?:[a-z ]+=\d+(?:, )?)+)\)$/,
    ([, text = ""]) => {
      const { failed = 0, skipped = 0 } = listed(
        text
          .replace("expected failures", "skipped")
          .replace("failures", "failed")
          .replace(/([a-z]+)=(\d+)/g, "$2 $1"),
      );
      return { passed: -failed - skipped, failed, skipped };
    },
  ],
  [
    /^=* ?no tests ran in|^(?:error: )?(?:No tests? (?:files )?found|0 test files matching)|^\s*Tests\s+no tests|^\?\s+\S+\s+\[no test files\]$|^testing: warning: no tests to run/,
    () => ({}),
  ],
];

/** Turbo, pnpm and others put a package's name in front of each line. */
const PREFIX = /^(?:[@\w./-]+[: ])?test(?::\w+)?: /;
const LINE_LIMIT = 2000;

export class OutputReader {
  /** With none, any runner may have printed it. */
  constructor(readonly runners: Runner[] = []) {}

  /** Undefined until some runner's summary is seen. */
  private counts: TestCounts | undefined;
  private readonly unfinished = { stdout: "", stderr: "" };
  private readonly decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };

  add(bytes: Uint8Array, stream: "stdout" | "stderr" = "stdout"): void {
    const lines = (this.unfinished[stream] + this.decoders[stream].decode(bytes, { stream: true })).split("\n");
    this.unfinished[stream] = lines.pop()?.slice(0, LINE_LIMIT + 1) ?? "";
    for (const line of lines)
      if (line.length <= LINE_LIMIT) this.take(Bun.stripANSI(line).trimEnd().replace(PREFIX, ""));
  }

  end(): TestResults {
    for (const stream of ["stdout", "stderr"] as const) this.add(Uint8Array.of(10), stream);
    return { counts: this.counts && { ...this.counts, passed: Math.max(0, this.counts.passed) }, failures: [] };
  }

  private take(line: string): void {
    for (const [pattern, tallyOf] of SUMMARIES) {
      const match = pattern.exec(line);
      if (!match) continue;
      this.counts ??= { passed: 0, failed: 0, skipped: 0 };
      for (const [kind, count] of Object.entries(tallyOf(match))) this.counts[kind as keyof TestCounts] += count;
      return;
    }
  }
}

export function resultsIn(output: string, runners?: Runner[]): TestResults {
  const reader = new OutputReader(runners);
  reader.add(Buffer.from(output));
  return reader.end();
}
