/** A program that runs tests. */
export interface Runner {
  name: string;
  /** The endings of the source files that it can load. */
  reads: string;
  /** A sample of each line by which it tells of a failure in closing. A filter that would drop one hides the outcome. */
  failureLines: string[];
}

export interface TestRun {
  runner: Runner;
  /** The program and its arguments, in one spelling and without the flags that change only what is printed. */
  words: string[];
  /** No word could choose among the tests. */
  isWhole: boolean;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface FailedTest {
  name: string;
  message: string;
}

export interface TestResults {
  /** Undefined where the output gives none. */
  counts?: TestCounts;
  /**
   * How the runner ended, where its last words settle that with no exit code. The output may lack its start, as after
   * `tail`, and other programs' lines may follow.
   */
  closing?: "passed" | "failed";
  failures: FailedTest[];
}
