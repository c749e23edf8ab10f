import type { Folder, Found } from "./folder.ts";
import type { LineRule, Tally } from "./tally.ts";

/** A program that runs tests. */
export interface Runner {
  name: string;
  /** The endings of the source files that it can load. */
  reads: string;
  /** A sample of each line by which it tells of a failure in closing. A filter that would drop one hides the outcome. */
  failureLines: string[];
  /** The JUnit XML that it writes unasked, as a glob from each module's folder. */
  reports?: string;
  /** Its command has a flag that fits `blindSpot`. */
  hasBlindSpot?: boolean;
}

/** All that is known of one runner. Lists of names are separated by spaces. */
export interface RunnerDefinition extends Runner {
  /** The ways to start it, once its flags are taken out. The first is the one spelling, and the last that fits applies. */
  commands: string[];
  /** Flags that choose no tests. Any of them may end in `=value`. */
  flags: {
    plain?: string;
    /** Those whose value may be the next word. */
    valued?: string;
    /** Other forms, such as clusters of letters. */
    shaped?: RegExp;
    /** A flag and the word after it, where only some words are its value, or harmless. */
    paired?: RegExp;
    /** Those of the above that can fail a run which passes without them. */
    strict?: RegExp;
  };
  /** For a program whose verb has no fixed place. Undefined if these arguments run no tests. */
  respell?(args: string[]): string[] | undefined;
  /** Matches the remaining arguments, each with a space after it, if they leave no test out. By default there are none. */
  whole?: RegExp;
  /** A setting under which a run can fail with no word in or after its summary, such as a floor under coverage. */
  blindSpot?: { setting: RegExp; files: string };
  /** Flags that choose no tests, but lift a demand where each of `settings` is in one of the `blindSpot`'s files. */
  waivers?: { flag: RegExp; settings: RegExp[] }[];
  /** The name of a file that makes a folder a project of its kind. */
  manifest?: RegExp;
  /** The usual way to run a folder's tests with it, where the folder's files call for that. */
  finds?(folder: Folder): Found;
  /** What its lines mean. The first rule that matches a line applies. */
  rules(tally: Tally): LineRule[];
}

export interface TestRun {
  runner: Runner;
  /** The program and its arguments, in one spelling and without the flags that choose no tests. */
  words: string[];
  /** No word could choose among the tests. */
  isWhole: boolean;
  /** The flags left out of `words` that can fail a run which passes without them, such as `-race`. */
  demands: string[];
  /** Those that can pass a run which fails without them, by the settings of its folder. */
  waivers: string[];
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
  /** What was counted, if not tests. */
  unit?: "package" | "file";
}

export interface FailedTest {
  /** The same in every run: it has no time, line number or place in the order. */
  name: string;
  message: string;
}

export interface TestResults {
  /** Undefined where the output gives none. */
  counts?: TestCounts;
  /**
   * How the runner ended, where its last words settle that with no exit code. The output may lack its start, as after
   * `tail`, and other programs' lines may follow. "passed" needs a test that is seen to have passed, unless the
   * runner leaves its counts to `reports`.
   */
  closing?: "passed" | "failed";
  failures: FailedTest[];
}

export const SCRIPT_ENDINGS = "js jsx ts tsx mjs cjs mts cts";
export const JVM_ENDINGS = "java kt kts groovy scala";
export const RUBY_ENDINGS = "rb rake erb";
