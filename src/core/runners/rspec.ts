import { RUBY_ENDINGS, type RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { inRuby } from "./toolchains.ts";

export const rspec: RunnerDefinition = {
  name: "rspec",
  reads: RUBY_ENDINGS,
  failureLines: ["2 examples, 1 failure", "0 examples, 0 failures, 1 error occurred outside of examples"],
  commands: ["rspec", "rake spec"],
  flags: {
    plain: "-b -c -w --backtrace --color --no-color --force-color --tty --warnings --fail-fast --profile --no-profile",
    valued: "-f -o --format --out --order --seed",
    shaped: /^-f[a-z]+$/,
    paired: /^(?:-p|--profile) \d+$/,
  },
  whole: /^(?:spec\/? )?$/,
  manifest: /Gemfile/,
  finds: (folder) => ({ rspec: folder.has("spec") && folder.hasTest(/_spec\.rb$/) && inRuby(folder, "rspec") }),
  rules(tally) {
    let isListing = false;
    return [
      [
        /^(Failures|Pending):/,
        (word) => {
          isListing = word === "Failures";
        },
      ],
      [/^ {2}\d+\) (.*)/, (name) => isListing && tally.failing(name)],
      [/^ +Failure\/Error:$/, () => {}],
      [/^rspec \S+ # (.*)/, (name) => tally.failing(name, [])],
      [/^An error occurred while loading (\S+)\.$/, (file) => tally.failing(file)],
      [
        /^(\d+) examples?, (\d+ failures?.*)/,
        (total, text) => {
          tally.countOutOf(total, countsIn(text));
          tally.close();
        },
      ],
    ];
  },
};
