import type { RunnerDefinition } from "./runner.ts";

export const ctest: RunnerDefinition = {
  name: "ctest",
  reads: "c h cc cpp cxx hh hpp hxx cu m mm",
  failureLines: ["50% tests passed, 1 tests failed out of 2"],
  commands: ["ctest"],
  flags: {
    plain:
      "-V -VV -Q --verbose --extra-verbose --quiet --progress --output-on-failure --stop-on-failure --schedule-random --no-tests -j --parallel",
    valued: "--timeout --output-junit",
    shaped: /^-j\d+$/,
    paired: /^(?:-j|--parallel) \d+$/,
  },
  // It builds nothing, so by itself it may test programs that are older than their source.
  whole: /(?!)/,
  manifest: /CMakeLists\.txt/,
  finds: (folder) => ({
    ctest:
      folder.isTopOf("CMakeLists.txt") &&
      !folder.has("Package.swift") &&
      /^[ \t]*(?:enable_testing ?\(|include ?\( ?CTest)/im.test(folder.text("CMakeLists.txt")) &&
      "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure",
  }),
  rules: (tally) => [
    [/^Test project /, tally.reopen],
    [/^ *\d+\/\d+ Test +#\d+: (\S+) \.*\*{3}(?:Failed|Exception|Timeout)/, (name) => tally.failing(name)],
    [/^ +Start +\d+: |^ *\d+\/\d+ Test +#/, tally.endMessage],
    [
      /^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$/,
      (failed, total) => {
        tally.countOutOf(total, { failed: Number(failed) });
        tally.close();
      },
    ],
    // The total takes a skipped test for a pass, and leaves a disabled one out.
    [/^\t *\d+ - .* \(Skipped\)/, () => tally.count({ passed: -1, skipped: 1 })],
    [/^\t *\d+ - .* \(Disabled\)/, () => tally.count({ skipped: 1 })],
    [/^\t *\d+ - (\S+) \(([^()]+)\)/, (name, cause) => tally.hasFailed && tally.failing(name, [cause])],
    [/^Errors while running CTest/, tally.fail],
    [/^No tests were found!!!/, () => tally.count({})],
  ],
};
