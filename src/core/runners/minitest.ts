import { RUBY_ENDINGS, type RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { inRuby } from "./toolchains.ts";

export const minitest: RunnerDefinition = {
  name: "minitest",
  reads: RUBY_ENDINGS,
  failureLines: ["2 runs, 2 assertions, 1 failures, 0 errors, 0 skips", "rake aborted!"],
  commands: ["rake test", "rails test", "rails t"],
  flags: {
    plain: "-v -b -d -f -c -p --verbose --backtrace --defer-output --fail-fast --color --no-color --pride --trace",
    valued: "--seed",
  },
  finds: (folder) => ({
    minitest:
      folder.has("Rakefile") &&
      folder.hasTest(/(?:^|\/)test\/.*\.rb$/) &&
      (folder.has("bin/rails") ? "bin/rails test" : inRuby(folder, "rake test")),
  }),
  rules(tally) {
    let isTitleNext = false;
    return [
      [/^Run options: /, tally.reopen],
      [
        /^(?: +\d+\) )?(?:Failure|Error):$/,
        () => {
          isTitleNext = true;
        },
      ],
      [
        /^([A-Z][^#]*#test_.*?)(?: \[\S+:\d+\])?:$/,
        (name) => {
          if (isTitleNext) tally.failing(name);
          isTitleNext = false;
        },
      ],
      [/^(?:bin\/)?rails test \S/, tally.endMessage],
      // Test::Unit, which the same task may run, counts tests, pendings and omissions.
      [
        /^(\d+) (?:runs|tests), \d+ assertions, (\d+ failures, .*)/,
        (total, text) => {
          tally.countOutOf(total, countsIn(text.replace(/pendings|omissions/g, "skips")));
          tally.close();
        },
      ],
      [/^(?:rake|rails) aborted!$/, tally.fail],
    ];
  },
};
