import type { Folder } from "./folder.ts";
import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

/** VSTest sums up each project apart and says nothing at the end, so only the newer summaries close a run. */
export const dotnet: RunnerDefinition = {
  name: "dotnet",
  reads: "cs fs vb razor cshtml",
  failureLines: ["Test run summary: Failed!", "Build failed with 1 error(s) in 1.0s"],
  commands: ["dotnet test"],
  flags: {
    plain: "--nologo --no-restore --no-ansi --no-progress --blame --tl",
    valued: "-v -l --verbosity --logger --collect --results-directory --output",
    shaped: /^(?:-{1,2}(?:v|tl|verbosity|logger|collect):.*)$/,
  },
  whole: /^(?:(?:-c|--configuration) \w+ |\S+\.slnx? )*$/,
  manifest: /[^/]+\.(?:slnx?|[cf]sproj)/,
  finds(folder) {
    const solutionsIn = (one: Folder): string[] => one.names().filter((name) => /^[\w.-]+\.slnx?$/.test(name));
    if (folder.above().some((one) => solutionsIn(one).length > 0)) return {};
    const projects = folder.names().filter((name) => /\.[cf]sproj$/.test(name));
    const [solution, ...others] = solutionsIn(folder);
    const hasTests = solution ?? projects.some((name) => /Test\.Sdk|xunit|NUnit|MSTest|TUnit/.test(folder.text(name)));
    // With several files to choose from, it must be told which.
    const named = solution && others.length + projects.length > 0 ? ` ${solution}` : "";
    return { "dotnet-test": hasTests && `dotnet test${named}` };
  },
  rules(tally) {
    let isSumming = false;
    return [
      [/^(?:Passed|Failed|Skipped)! +- (Failed: +\d.*), Total: /, (text) => tally.count(countsIn(text))],
      [/^(?: {2}Failed (\S.*) \[[^[\]]+\]|failed (\S.*) \([\d hms]+\))$/, (old, name) => tally.failing(old || name)],
      [/^ {2}Error Message:$/, () => {}],
      [/^ {2}Stack Trace:$/, tally.endMessage],
      [
        /^Test summary: total: (\d+), (.*)/,
        (total, text) => {
          tally.countOutOf(total, countsIn(text));
          tally.close();
        },
      ],
      [
        /^(?:Total tests: \d+$|Test run summary: (\w+)(.*))/,
        (word, rest) => {
          isSumming = true;
          if (word && word !== "Passed") tally.fail();
          // With a file's name, it is one project's.
          else if (rest === "!") tally.close();
        },
      ],
      [
        /^ +((?:passed|succeeded|failed|skipped): \d+)$/i,
        (text) => isSumming && tally.count(countsIn(text.replace("succeeded", "passed"))),
      ],
      [/^No test (?:is available in|matches the given) /, () => tally.count({})],
      [/^Test Run (?:Failed|Aborted|Canceled)\.|^Build (?:FAILED|failed with)|\): error [A-Z]+\d+: /, tally.fail],
    ];
  },
};
