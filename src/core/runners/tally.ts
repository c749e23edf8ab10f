import type { FailedTest, TestCounts } from "./runner.ts";

/** A pattern for a whole line, and what to do with its groups. One that did not take part is empty. */
export type LineRule = [RegExp, (...groups: string[]) => unknown];

type Kind = "passed" | "failed" | "skipped";
type Some = Partial<Record<Kind, number>>;

const KINDS: [RegExp, Kind][] = [
  [/^(?:pass(?:ed|ing)?|xpassed|flaky)$/, "passed"],
  [/^(?:fail(?:ed|ing|ures?)?|errors?|cancelled|interrupted|invalid|timed|exec)$/, "failed"],
  [/^(?:skip(?:ped|s)?|todo|pending|ignored|xfailed|incomplete|excluded)$/, "skipped"],
];
export const LINE_LIMIT = 2000;
const FAILURES_KEPT = 100;
const MESSAGES_KEPT = 20;
const MESSAGE_LINES = 4;
const MESSAGE_LENGTH = 240;
const STACK_FRAME = /^(?:at |# \S+:\d|❯ |>? ?\d+ ?\||\| +\^|\S+:\d+$|[-=⎯─]{3})/;

/** As in "3 passed, 1 failed", or "Failures: 1, Skipped: 2". */
export function countsIn(text: string): Required<Some> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const pairs = /^\s*\d/.test(text) ? /\b(?<count>\d+) (?<word>[a-z]+)/g : /\b(?<word>[a-z]+)[:=] *(?<count>\d+)/g;
  for (const { groups: { count, word = "" } = {} } of text.toLowerCase().matchAll(pairs)) {
    const kind = KINDS.find(([pattern]) => pattern.test(word))?.[1];
    if (kind) counts[kind] += Number(count);
  }
  return counts;
}

/** What one runner's lines have shown so far. */
export class Tally {
  hasFailed = false;
  /** The latest run's summary was seen, with every line that could tell of a failure. */
  isClosed = false;
  /** Something was seen that fails some runs and not others. */
  isInDoubt = false;
  /** What its `blindSpot` could have hidden was in view. */
  sawBlindSpot = false;
  /** How many lines came before this one. */
  lines = 0;
  /** The tasks that had nothing to do, so that their earlier reports still hold. */
  readonly keptReports = new Set<string>();
  private tests: TestCounts | undefined;
  private groups: TestCounts | undefined;
  private readonly messages = new Map<string, string[]>();
  /** The message that the next lines belong to. */
  private open: string[] | undefined;

  count({ passed = 0, failed = 0, skipped = 0 }: Some, unit?: TestCounts["unit"]): void {
    const key = unit ? "groups" : "tests";
    const sum = this[key] ?? { passed: 0, failed: 0, skipped: 0, ...(unit && { unit }) };
    this[key] = { ...sum, passed: sum.passed + passed, failed: sum.failed + failed, skipped: sum.skipped + skipped };
    this.hasFailed ||= failed > 0;
    this.open = undefined;
  }

  /** For a summary that gives a total in place of the passes. */
  countOutOf(total: string | number, { failed = 0, skipped = 0 }: Some): void {
    this.count({ passed: Math.max(0, Number(total) - failed - skipped), failed, skipped });
  }

  readonly fail = (): void => {
    this.hasFailed = true;
  };

  readonly doubt = (): void => {
    this.isInDoubt = true;
  };

  readonly close = (): void => {
    this.isClosed = true;
  };

  /** Another run has begun, which needs a summary of its own. */
  readonly reopen = (): void => {
    this.isClosed = false;
  };

  readonly endMessage = (): void => {
    this.open = undefined;
  };

  /** The lines that follow are a message, for a runner that names the test after it. */
  beginMessage(first: string): string[] {
    this.open = [first.trim()];
    return this.open;
  }

  /** Without a message, the lines that follow are that. A test that is named twice keeps its first message. */
  failing(name: string, message?: string[]): void {
    this.hasFailed = true;
    this.open = undefined;
    if (this.messages.get(name)?.length || (this.messages.size >= FAILURES_KEPT && !this.messages.has(name))) return;
    const lines = message?.filter(Boolean) ?? [];
    this.messages.set(name, lines);
    if (!message) this.open = lines;
  }

  /** Gives a failure the rest of its name, or with none drops it. */
  rename(name: string, fullName?: string): void {
    const message = this.messages.get(name);
    if (this.messages.delete(name) && message && fullName) this.messages.set(fullName, message);
  }

  /** Takes a line that no rule matched. Lines are kept whole, since half of a secret would not be redacted. */
  follow(line: string): void {
    if (!this.open) return;
    const text = line.trim();
    if (this.open.length >= MESSAGE_LINES || this.open.join("").length > MESSAGE_LENGTH) this.open = undefined;
    else if (STACK_FRAME.test(text)) this.open = this.open.length > 0 ? undefined : this.open;
    else if (text && text.length <= LINE_LIMIT) this.open.push(text);
  }

  get counts(): TestCounts | undefined {
    const counts = this.tests ?? this.groups;
    return counts && { ...counts, passed: Math.max(0, counts.passed) };
  }

  get failures(): FailedTest[] {
    return [...this.messages].map(([name, lines], at) => ({
      name,
      message: at < MESSAGES_KEPT ? lines.join("\n") : "",
    }));
  }
}
