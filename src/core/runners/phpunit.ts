import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { inPhp } from "./toolchains.ts";

const SETTINGS = "phpunit.xml phpunit.xml.dist phpunit.dist.xml";

export const phpunit: RunnerDefinition = {
  name: "phpunit",
  reads: "php",
  failureLines: ["Tests: 2, Assertions: 2, Failures: 1.", "Tests: 2, Assertions: 2, Errors: 1."],
  commands: ["phpunit", "simple-phpunit", "php vendor/bin/phpunit", "php bin/phpunit"],
  flags: {
    plain: "-v --verbose --debug --colors --testdox --no-progress --no-coverage --coverage-text --do-not-cache-result",
    valued: "--log-junit --coverage-clover --coverage-html --order-by --random-order-seed --columns",
    shaped: /^--(?:stop-on|fail-on|display)-[a-z-]+$/,
    strict: /^--fail-on-/,
  },
  blindSpot: {
    setting: /failOn(?:Skipped|Incomplete|AllIssues)="true"|--fail-on-(?:skipped|incomplete|all)/,
    files: SETTINGS,
  },
  manifest: /composer\.json/,
  finds: (folder) => ({
    phpunit:
      folder.has(...SETTINGS.split(" ")) &&
      // Pest's tests do not run under PHPUnit.
      !folder.text("composer.json").includes('"pestphp/pest"') &&
      inPhp(folder, "phpunit"),
  }),
  rules(tally) {
    let isListing = false;
    return [
      [/^PHPUnit \d\S* by /, tally.reopen],
      [
        /^There (?:was|were) \d+ (\w+)/,
        (word) => {
          isListing = /^(?:failure|error)/.test(word);
        },
      ],
      [/^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|"[^"]*"))?)/, (name) => isListing && tally.failing(name)],
      [
        /^OK \((\d+) tests?, \d+ assertions?\)$/,
        (total) => {
          tally.countOutOf(total, {});
          tally.sawBlindSpot = true;
          tally.close();
        },
      ],
      [
        /^Tests: (\d+), (Assertions: .*)\.$/,
        (total, text) => {
          tally.countOutOf(total, countsIn(text));
          // Whether these fail a run is a matter of settings and of the version.
          if (/Risky|Warning|Deprecation|Notice/.test(text)) tally.doubt();
          tally.close();
        },
      ],
      [/^(?:FAILURES|ERRORS)!$|^(?:PHP )?Fatal error: /, tally.fail],
      [/^(?:Remaining|Other|Unsilenced|Legacy) [a-z ]*deprecation notices/, tally.doubt],
      [/^No tests executed!$/, () => tally.count({})],
    ];
  },
};
