import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";
import type { TestRun } from "./runner.ts";

/** With the verb that runs tests, if it needs one. */
const RUNNERS: Table<[verb: string, reads: string]> = {
  "pytest py.test unittest": ["", "py pyi"],
  "jest vitest mocha": ["", "js jsx ts tsx mjs cjs mts cts"],
  bun: ["test", "js jsx ts tsx mjs cjs mts cts"],
  node: ["--test", "js jsx ts tsx mjs cjs mts cts"],
  go: ["test", "go"],
  cargo: ["test", "rs"],
};
const ONLY_PRINTS =
  /^(?:-[qvxs]+|-r[a-zA-Z]+|--(?:quiet|verbose|silent|no-header|no-colou?r|run|ci|runInBand|no-fail-fast|nocapture|bail|disable-warnings)|--(?:tb|colou?r|reporter|test-reporter|maxfail|durations)=.*|-n(?:\d+|auto)|--(?:numprocesses|maxWorkers)=.*|-count=1|--|\.)$/;
const TAKES_ALL =
  /^(?:\.\/\.\.\.|--workspace|--all|--all-features|-race|-cover|--coverage|--cov(?:[=-].*)?|--junit-?xml=.*)$/;

/** Undefined for a command that runs no tests. The program is given without its folder, or `python -m`. */
export function testRunOf([program = "", ...args]: string[]): TestRun | undefined {
  const [verb, reads = ""] = rowFor(RUNNERS, program) ?? [];
  if (verb === undefined || !(verb === "" || args[0] === verb || (verb === "--test" && args.includes(verb))))
    return undefined;
  const kept = args.filter(
    (arg, at) =>
      !ONLY_PRINTS.test(arg) &&
      arg !== "-n" &&
      args[at - 1] !== "-n" &&
      !(at === 0 && program === "vitest" && arg === "run"),
  );
  // To go, a dot is one package and no longer all.
  const words = program === "go" && args.includes(".") ? [...kept, "."] : kept;
  const isWhole =
    words.every((arg) => arg === verb || TAKES_ALL.test(arg)) && (program !== "go" || words.includes("./..."));
  const failureLines = isAmong(program, "go") ? ["FAIL"] : [" 1 fail"];
  return { runner: { name: program, reads, failureLines }, words: [program, ...words], isWhole };
}
