import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const deno: RunnerDefinition = {
  name: "deno",
  reads: SCRIPT_ENDINGS,
  failureLines: ["FAILED | 1 passed | 1 failed (20ms)", "error: Test failed"],
  commands: ["deno test"],
  flags: {
    plain: "-q --quiet --parallel --fail-fast --shuffle --coverage --clean --trace-leaks --hide-stacktraces --frozen",
    valued: "--reporter --junit-path",
    shaped: /^(?:-[ARWNES]+$|--allow-|--unstable)/,
  },
  whole: /^(?:--doc )?$/,
  manifest: /deno\.jsonc?/,
  finds(folder) {
    const { tasks } = { ...folder.data("deno.jsonc"), ...folder.data("deno.json") };
    // Its own task has the permissions that the tests need.
    const own = typeof tasks?.test === "string" && /^deno test\b/.test(tasks.test) ? tasks.test : undefined;
    const hasTests = folder.isTopOf("deno.json", "deno.jsonc") && folder.needsTests(/[._]test\.[jt]sx?$/);
    return { "deno-test": hasTests && (own ?? "deno test") };
  },
  rules: (tally) => [
    [/^running \d+ tests? from /, tally.reopen],
    [/^(\S.*) => (\S+):\d+:\d+$/, (name, file) => tally.failing(`${file} > ${name}`)],
    [/^ FAILURES$/, tally.endMessage],
    [
      /^(ok|FAILED) \| (\d+ passed .*)/,
      (word, text) => {
        tally.count(countsIn(text));
        (word === "ok" ? tally.close : tally.fail)();
      },
    ],
    [/^error: No test modules found/, () => tally.count({})],
    [/^error: (?:Test failed|Type checking failed)/, tally.fail],
  ],
};
