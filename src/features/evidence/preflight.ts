import * as v from "valibot";
import { usageFailure } from "../../core/base/failure.ts";
import { covers } from "../../core/base/globs.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf, listed, startOf } from "../../core/base/words.ts";
import { inert } from "../../core/operation/frame.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { historyOfPaths, impactLines, impactOn, type PastChange } from "../knowledge/index.ts";
import { scopeOfPaths } from "./checks/inputs.ts";
import { checksFor } from "./checks/readers.ts";
import { fromRoot } from "./checks/run-checks.ts";
import type { RunEntry, RunFacts, RunText } from "./checks/runs.ts";
import { Evidence } from "./checks/standing.ts";
import { lineOf } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { commandsFor } from "./claims/wording.ts";
import type { Ledger } from "./ledger/ledger.ts";

const LOOKBACK = 3000;
/** Of sessions, of commits and of companions, where no limit is given. */
const FROM_HISTORY = 5;

interface PastFailure {
  command: string;
  at: string;
  times: number;
  error: string;
  /** The files that changed before it passed again. Null while it has not. */
  fixed_by: string[] | null;
}

/** Each stretch of failures of one check or command, with the pass that ended it. Newest first. */
function stretchesIn(ledger: Ledger): { failures: RunEntry[]; pass?: RunEntry }[] {
  const runs = ledger
    .entries<RunFacts>("kind = 'run'", [], LOOKBACK)
    .filter(({ facts }) => facts.outcome !== "unobserved" && !facts.expected_failure);
  const stretches: ReturnType<typeof stretchesIn> = [];
  const open = new Map<string, (typeof stretches)[number]>();
  for (const run of runs) {
    const stretch = open.getOrInsert(run.subject, { failures: [] });
    if (run.facts.outcome === "passed") open.set(run.subject, { failures: [], pass: run });
    else if (stretch.failures.push(run) === 1) stretches.push(stretch);
  }
  return stretches;
}

const TELLS_OF_ERROR = /^(?:FAILED|FAIL|E {3}|\(fail\)|not ok|--- FAIL|✖)|error\b[:[ ]|panicked/i;
/** A count, a test that passed or a command that is echoed may have the word in it too. */
const TELLS_OF_NONE = /\b(?:0|no) (?:errors?|fail|problems?)|^(?:\(pass\)|--- PASS|=== |ok |PASS|[✓✔$>] )/i;

function errorIn({ output = "", failures = [] }: Partial<RunText>): string {
  const [first] = failures;
  if (first) {
    const names = listed(
      failures.map(({ name }) => startOf(name, 120)),
      1,
    );
    return [names, startOf(first.message.replaceAll("\n", " "), 200)].filter(Boolean).join(": ");
  }
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !TELLS_OF_NONE.test(line));
  return startOf(lines.find((line) => TELLS_OF_ERROR.test(line)) ?? lines.at(-1) ?? "", 200);
}

const changeLine = ({ date, branch, agent, about, open }: PastChange): string =>
  `${[date.slice(0, 10), branch, agent].filter(Boolean).join(", ")}${about && `: ${about}`} (\`${open}\`)`;

export const preflight = defineOperation({
  name: "preflight",
  summary:
    "Before changing these paths: their past failures and fixes, memories, history, users and tests, and the checks to run.",
  tier: "read",
  input: v.strictObject({
    scope_path: v.optional(v.array(v.string()), []),
    from_git: switchedOff,
    limit: v.optional(wholeNumber(1, 100)),
  }),
  cli: {
    positionals: ["scope_path"],
    only: ["limit"],
    help: {
      scope_path: "Files, folders or globs",
      from_git: "The files that are not committed yet",
      limit: "How many of each; by default 10, and 5 from the history",
    },
  },
  ignoresConfig: true,
  async run({ scope_path, from_git, limit: most }, context) {
    const limit = most ?? 10;
    if (scope_path.length === 0 && !from_git) throw usageFailure("Name the paths, or ask for those from git.");
    const evidence = new Evidence(await Workspace.of(context), context);
    const { workspace, ledger } = evidence;
    const given = fromRoot(scope_path, context);
    const dirty = from_git ? Object.keys(workspace.tree.snapshot.dirty) : [];
    const [scope, own] = [scopeOfPaths(given), new Set(dirty)];
    const isAsked = (path: string): boolean => own.has(path) || (given.length > 0 && covers(scope, path));
    const files = [...new Set([...given, ...dirty, ...workspace.tree.paths().filter(isAsked)])];

    const failures = stretchesIn(ledger)
      .values()
      .flatMap(({ failures: runs, pass }): PastFailure[] => {
        const [last] = runs as [RunEntry];
        const text: Partial<RunText> = ledger.textOf<RunText>(last) ?? {};
        const { command = last.facts.check ?? "(erased)", output = "", failures: tests = [] } = text;
        const around = [
          ...Object.keys(last.facts.snapshot?.dirty ?? {}),
          ...(pass?.facts.repairs?.files ?? []),
          ...([command, output, ...tests.map(({ name }) => name)].join(" ").match(/[\w./-]+\.\w+/g) ?? []),
        ];
        const isScoped = last.facts.scope?.on.length > 0 && files.some((path) => covers(last.facts.scope, path));
        if (!isScoped && !given.includes(".") && !around.some(isAsked)) return [];
        return [
          {
            command,
            at: new Date(last.at).toISOString(),
            times: runs.length,
            error: errorIn(text),
            fixed_by: pass ? (pass.facts.repairs?.files ?? []) : null,
          },
        ];
      });
    const memories = (await (await import("../memory/index.ts")).load())
      .lessonsAbout([...given, ...dirty].slice(0, 500), context)
      .slice(0, limit);
    const checks = checksFor(files, workspace.checks(), context.project.root).map((check) => evidence.of(check));
    const history = await historyOfPaths(context, isAsked, most ?? FROM_HISTORY);
    const { tree } = workspace;
    const subject =
      given.length > 0 ? { paths: files } : { changes: tree.changedSince({ head: tree.head, dirty: {} }) };
    const impact = await impactOn(context, tree.files, subject, limit);
    const paths = [...given, ...dirty];
    return { paths, failures: failures.take(limit).toArray(), memories, ...history, impact, checks };
  },
  render({ paths, failures, memories, sessions = [], commits = [], changes_with = [], impact, checks }) {
    if (paths.length === 0) return "No file differs from the last commit.";
    const fixOf = (files: string[] | null): string =>
      files === null
        ? "Not seen to pass since."
        : files.length > 0
          ? `Fixed by changing ${listed(files, 5)}.`
          : "It then passed with no change seen: after a build, or by chance.";
    const section = (title: string, lines: string[]): string[] =>
      lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
    const lines = [
      ...section(
        "Past failures",
        failures.flatMap(({ command, at, times, error, fixed_by }) => [
          `${command} (${ageOf(at)}${times > 1 ? `, ${times} times` : ""})${error ? `: ${error}` : ""}`,
          `  ${fixOf(fixed_by)}`,
        ]),
      ),
      ...section(
        "Memories",
        memories.map(({ id, gist }) => `[${id}] ${gist}`),
      ),
      ...section("Sessions that changed them", sessions.map(changeLine)),
      ...section("Commits", commits.map(changeLine)),
      ...section(
        "Usually changed with them",
        changes_with.map(({ path, times, of }) => `${path} (${times} of ${of} commits)`),
      ),
      ...(impact ? impactLines(impact) : []),
      ...section("Checks", checks.map(lineOf)),
      checks.length > 0 ? `When you have edited, run ${commandsFor(checks)}.` : "No check covers these paths.",
    ];
    return inert(lines.join("\n"));
  },
});
