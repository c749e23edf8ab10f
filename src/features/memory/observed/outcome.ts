// What became of each command in a shell call, also where a pipe or a `;` hides its exit code.

import { startOf } from "../../../core/base/words.ts";
import { withoutEcho } from "../../../core/shell/echoed-status.ts";
import type { Effects, Run, Surroundings } from "../../../core/shell/effects.ts";
import { isScratch, nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { analyse } from "../../../core/shell/walk.ts";
import { safely } from "../moments/activity.ts";
import type { EndedCommand, Failed } from "./failed.ts";
import { type Part, partsOf, portable, type RunningPart, runsTests } from "./parts.ts";

/** No output that lacks these tells of a failure or of tests. */
const MAY_TELL = /err|fail|fatal|panic|not |no |unknown|invalid|illegal|denied|\*\*\*|pass|^ok\s|\.go:\d/im;

export interface Ran {
  part: Part;
  /** Behind a hidden exit code, `quiet` has printed no error in the part that is in view, and `unseen` nothing at all. */
  end: "passed" | "quiet" | "unseen";
}

export interface Outcome {
  /** As it was typed, redacted and cut short. */
  typed: string;
  /** In order, without the one that failed. */
  ran: Ran[];
  failed?: Failed;
  /** It changed source files by itself. */
  edits: boolean;
  /** It ran a whole suite of tests, which passed. */
  passedAllTests: boolean;
  runsDownload: boolean;
}

function editsSource({ writes, runs }: Effects, surroundings: Surroundings): boolean {
  const movesFiles = ({ program, args: [verb = ""] }: Run): boolean =>
    isAmong(program, "apply_patch patch") ||
    (program === "git" && isAmong(verb, "stash checkout switch restore apply revert reset cherry-pick"));
  return (
    runs.some(movesFiles) ||
    writes.some(
      ({ how, path }) =>
        isAmong(how, "in-place typed code") &&
        !path.startsWith("/dev/") &&
        !isScratch(path, surroundings) &&
        !nameOf(path).startsWith(".env"),
    )
  );
}

const isFilter = ({ run, part }: RunningPart, all: RunningPart[]): boolean =>
  !part.works && all.some((other) => other.run.pipedTo?.includes(run));

/** As in `npm test | grep FAIL`, which exits 1 when all is well. */
function isFilterSayingNo(all: RunningPart[], { exitCode }: EndedCommand): boolean {
  const last = all.at(-1);
  return (
    exitCode === 1 &&
    last !== undefined &&
    isFilter(last, all) &&
    isAmong(last.run.program, "grep egrep rg") &&
    !all.some(({ run, part }) => part.works && run.decides)
  );
}

/** Its last words are in view. */
const showsEnd = ({ pipedTo = [], outputFile, errorFile }: Run): boolean =>
  !outputFile && !errorFile && pipedTo.every(({ program }) => isAmong(program, "tail tee cat"));

export function outcomeOf(ended: EndedCommand): Outcome {
  const { output, surroundings } = ended;
  const echo = withoutEcho(ended.command);
  const echoed = echo.exitCodeIn?.(output);
  const effects =
    echoed === undefined
      ? (ended.effects ?? analyse(ended.command, surroundings))
      : analyse(echo.command, surroundings);
  const all = partsOf(effects, ended.command, surroundings.root);
  const exitCode = echoed ?? (isFilterSayingNo(all, ended) ? 0 : ended.exitCode);
  const isHidden = all.some(({ run }) => !run.decides);
  const { failed, culprit, testsPassed } =
    exitCode !== 0 || (isHidden && MAY_TELL.test(output))
      ? (require("./failed.ts") as typeof import("./failed.ts")).failureIn(all, { ...ended, exitCode })
      : { failed: undefined, culprit: undefined, testsPassed: false };

  const endOf = ({ run, part }: RunningPart): Ran["end"] => {
    if ((run.decides && exitCode === 0) || (testsPassed && runsTests(part) && showsEnd(run))) return "passed";
    if (!output.trim() || run.errorFile) return "unseen";
    return showsEnd(run) && !runsTests(part) ? "passed" : "quiet";
  };
  // Where several might have failed, nothing is known of any.
  const before = culprit ? all.slice(0, failed?.isSure ? all.indexOf(culprit) : 0) : exitCode === 0 ? all : [];
  const ran = before
    .filter((one) => !one.run.isConditional && !isFilter(one, all) && !isAmong(one.run.program, "cd echo true set"))
    .map((one) => ({ part: one.part, end: endOf(one) }));
  const typed = portable(startOf(ended.command, 2000), surroundings.root).replace(/^cd \. && /, "");
  const isWhole = ({ part, end }: Ran): boolean =>
    end === "passed" &&
    runsTests(part) &&
    /(?:test|jest|rspec|mocha|phpunit|vitest run)(?::ci| \.\/\.\.\.)?$/.test(part.words.join(" "));
  return {
    typed: failed ? safely(typed, 160) : "",
    ran,
    failed,
    edits: editsSource(effects, surroundings),
    passedAllTests: ran.some(isWhole),
    runsDownload: effects.runsDownload !== undefined,
  };
}
