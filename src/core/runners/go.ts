import type { RunnerDefinition } from "./runner.ts";
import { countsIn, type LineRule, type Tally } from "./tally.ts";

/** Go takes each flag with one dash or two. */
const dashed = (names: string): string => names.replace(/\S+/g, "-$& --$&");

function rules(tally: Tally): LineRule[] {
  /** With -v, what a test logs comes before its verdict. */
  const logs = new Map<string, string[]>();
  /** Tests that failed in a package whose name is still to come. */
  const failed = new Set<string>();
  let [running, isVerbose] = ["", false];

  const onVerdict = (word: string, name: string, prefix = ""): void => {
    const [fullName, isOwn] = [prefix + name, !name.includes("/")];
    if (isVerbose && isOwn) tally.count(countsIn(`1 ${word}`));
    if (/^fail$/i.test(word) && !tally.failures.some((other) => other.name.startsWith(`${fullName}/`))) {
      // A test fails with its subtests, which say more.
      if (!isOwn) tally.rename(fullName.slice(0, fullName.lastIndexOf("/")));
      tally.failing(fullName, logs.get(fullName));
      if (!prefix) failed.add(name);
    }
    logs.delete(fullName);
    running = "";
  };
  const onLog = (text: string, test = running): void => {
    if (!test) tally.follow(text);
    else logs.set(test, tally.beginMessage(text));
  };
  // When a package fails the very last line is "FAIL", so any package's line with none after it closes a pass.
  const onPackage = (passed: number): void => {
    tally.count({ passed }, "package");
    tally.close();
  };

  return [
    [
      /^=== (?:RUN|CONT|NAME) +(\S+)$/,
      (name) => {
        [running, isVerbose] = [name, true];
        tally.endMessage();
      },
    ],
    [
      /^ *--- (PASS|FAIL|SKIP): (\S+)/,
      (word, name) => {
        isVerbose ||= word !== "FAIL";
        onVerdict(word, name);
      },
    ],
    [/^ +(\S+\.go:\d+:.*)/, (text) => onLog(text)],
    [/^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(.*)/, (rest) => onPackage(rest.includes("[no tests to run]") ? 0 : 1)],
    [/^\?\s+\S+\s+\[no test files\]$|^\t\S+\t+coverage: /, () => onPackage(0)],
    [
      /^FAIL\s+(\S+)\s+(?:[\d.]+s|\[(\w+ failed)\])$/,
      (path, cause) => {
        tally.count({ failed: 1 }, "package");
        for (const name of failed) tally.rename(name, `${path} ${name}`);
        if (failed.size === 0) tally.failing(path, logs.get(path) ?? [cause]);
        failed.clear();
      },
    ],
    [/^# (\S+)(?: \[\S+\])?$/, (path) => logs.set(path, tally.beginMessage(""))],
    [
      /^FAIL$/,
      () => {
        tally.fail();
        tally.endMessage();
      },
    ],
    [
      /^(panic: .*)/,
      (text) => {
        tally.fail();
        onLog(text);
      },
    ],
    // With -json there is no last "FAIL", so nothing in view proves that an earlier package passed.
    [
      /^\{"Time":"[^"]*","Action":"(\w+)","Package":"([^"]+)"(?:,"Test":"([^"]+)")?(?:,"Output":" +(\S+\.go:\d+:.*)\\n")?/,
      (action, path, name, text) => {
        isVerbose = true;
        if (text) onLog(text, `${path} ${name}`);
        else if (name && /^(?:pass|fail|skip)$/.test(action)) onVerdict(action, name, `${path} `);
        else if (action === "fail") tally.count({ failed: 1 }, "package");
        else if (action === "skip") tally.count({}, "package");
        tally.endMessage();
      },
    ],
  ];
}

export const go: RunnerDefinition = {
  name: "go",
  reads: "go",
  failureLines: ["FAIL", "FAIL\texample.com/a\t0.01s"],
  commands: ["go test"],
  flags: {
    plain: dashed("v x a json race msan asan cover failfast fullpath trimpath buildvcs benchmem work"),
    valued: dashed(
      "count p parallel cpu timeout shuffle mod covermode coverpkg coverprofile cpuprofile memprofile outputdir gcflags ldflags",
    ),
    strict: /^--?(?:race|msan|asan)$/,
  },
  // Tags add tests, as a rule. They stay in the words, so such a run is not the same as one without them.
  whole: /^(?:-tags \S+ )?\.\/\.\.\. $/,
  manifest: /go\.mod/,
  finds: (folder) => ({ "go-test": folder.has("go.mod") && folder.needsTests(/_test\.go$/) && "go test ./..." }),
  rules,
};
