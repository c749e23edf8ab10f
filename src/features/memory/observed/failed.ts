// Whether a shell call failed, which of its commands did, and with what error.

import { shortHash } from "../../../core/base/short-hash.ts";
import { OUTER_FAILURE, resultsIn } from "../../../core/runners/output.ts";
import type { TestResults } from "../../../core/runners/runner.ts";
import { secretsInEnvFiles } from "../../../core/secrets/env-files.ts";
import { secretsAssignedIn } from "../../../core/secrets/named.ts";
import { redactWith } from "../../../core/secrets/redaction.ts";
import type { Effects, Surroundings } from "../../../core/shell/effects.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { safely } from "../moments/activity.ts";
import { linesOf } from "../moments/error-lines.ts";
import { newId } from "../record.ts";
import { ERROR, type Fault, faultIn, isCodeFault, signatureOf, USAGE, unprefixed } from "./faults.ts";
import { isFlag, type Part, portable, type RunningPart, runsTests } from "./parts.ts";

const SUMMARY_READ = 60_000;
const LINE_KEPT = 160;
const FROM_SHELL = /^(?:\S*sh|\(eval\)):.*(?:not found|no matches found|no such file|permission denied)/i;
/** These print what something else said, errors and all. */
const RELAYING = "log logs view show diff cat tail capture capture-pane api curl journalctl checks list search read";

export interface EndedCommand {
  command: string;
  output: string;
  exitCode: number;
  surroundings: Surroundings;
  effects?: Effects;
}

export interface Failed extends Fault {
  /** Of its trap, and of the memory that it may become. */
  id: string;
  part: Part;
  /** The command's word that the error names. */
  blamed?: string;
  /** No other command of the line could be the one that failed. */
  isSure: boolean;
}

/** The word of a command that a line of its output complains of. */
function blamedIn(line: string, { words }: Part): string | undefined {
  const [, letter] = /option -- '?(\w)\b/.exec(line) ?? [];
  const named = line.split(/[\s'"`‘’,]+/).map((word) => word.replace(/=.*|[:.]$/, ""));
  const [program = "", ...args] = words.map((word) => word.replace(/=.*/, ""));
  if (/command not found|: not found$/.test(line)) return named.includes(program) ? program : undefined;
  if (letter) return args.find((arg) => /^-\w+$/.test(arg) && arg.includes(letter));
  const found = args.filter(
    (arg) => arg !== "--" && (named.includes(arg) || (isFlag(arg) && named.includes(arg.replace(/^-+/, "")))),
  );
  // A parser of short options takes `-name` for several, and names the first.
  const cluster = args.find((arg) => /^-\w+$/.test(arg) && named.includes(arg.slice(0, 2)));
  return found.find(isFlag) ?? cluster ?? found.at(-1);
}

const isSaidBy = (line: string, { run, inner }: RunningPart): boolean =>
  [run, ...inner].some(({ program }) => nameOf(line.split(": ", 1)[0] ?? "") === program);

const isNamedIn = (line: string, { run }: RunningPart): boolean =>
  [run.path ?? run.program, ...run.args].some((word) => word.length > 2 && line.split(/: |['"]/).includes(word));

/** The lines that tell of a failure although the call exited 0. An error's words alone do not: tests print them, and files hold them. */
function hiddenIn(lines: string[], hidden: RunningPart[], results: TestResults): string[] {
  const working = hidden.filter(
    ({ part }) => part.works && !part.words.slice(0, 4).some((word) => isAmong(word, RELAYING)),
  );
  const isOuter = (line: string): boolean => OUTER_FAILURE.test(line) && !/^(?:Killed|Terminated)$/.test(line);
  if (working.length > 0 && (results.closing === "failed" || lines.slice(-12).some(isOuter))) return lines;
  if (results.counts?.passed) return [];
  const ends = lines.length > 12 ? [...lines.slice(0, 4), ...lines.slice(-8)] : lines;
  const isOwn = (line: string, at: number, one: RunningPart): boolean =>
    (FROM_SHELL.test(line) && isNamedIn(line, one)) ||
    (isSaidBy(line, one) &&
      /no such file|not found|illegal|invalid|unrecogni|unknown|denied|cannot|can't|error/i.test(line)) ||
    ((at < 2 || ERROR.test(line)) && USAGE.test(line) && blamedIn(line, one.part) !== undefined);
  const own = ends.filter((line, at) => hidden.some((one) => isOwn(line, at, one)));
  if (own.length > 0 || working.length === 0) return own;
  // With no summary in view, a test run has failed only if it could not start.
  if (working.some(({ part }) => runsTests(part)) && lines.length > 12) return [];
  const isAlone = hidden.every((one) => one.part.works || hidden.some(({ run }) => run.pipedTo?.includes(one.run)));
  const isFiltered = working.some(({ run }) =>
    run.pipedTo?.some(({ program }) => !isAmong(program, "head tail tee cat")),
  );
  return isAlone && !isFiltered && ends.map(unprefixed).some((line) => ERROR.test(line) || isCodeFault(line))
    ? lines
    : [];
}

function culpritOf(
  fault: Fault | undefined,
  suspects: RunningPart[],
  output: string[],
): [RunningPart | undefined, isSure: boolean] {
  const line = fault?.line ?? "";
  const working = suspects.filter(({ part }) => part.works);
  const closings = output.slice(-6).filter((one) => OUTER_FAILURE.test(one));
  const isClosedOn = ({ part }: RunningPart): boolean =>
    closings.some((one) =>
      part.words.slice(1).some((word) => word !== "run" && one.split(/[\s"'`[\]]+/).includes(word)),
    );
  const named =
    (fault?.kind === "usage" ? suspects.find(({ part }) => blamedIn(line, part)) : undefined) ??
    (fault?.kind === "path" || fault?.kind === "pattern" ? suspects.find((one) => isNamedIn(line, one)) : undefined) ??
    suspects.find((one) => isSaidBy(line, one)) ??
    working.findLast(isClosedOn) ??
    working.find(({ part: { words } }) => line.includes(`to ${words[1]} `)) ??
    (line.startsWith("FAIL") ? working.findLast(({ part }) => runsTests(part)) : undefined);
  return named ? [named, true] : [working.at(-1), working.length === 1];
}

export function failureIn(
  all: RunningPart[],
  { command, output, exitCode, surroundings: { root } }: EndedCommand,
): { failed?: Failed; culprit?: RunningPart; testsPassed: boolean } {
  const lines = linesOf(output);
  const results = all.some(({ part }) => part.works) ? resultsIn(output.slice(-SUMMARY_READ)) : { failures: [] };
  const suspects =
    exitCode === 0
      ? all.filter(
          ({ run }) => !run.decides || run.program === "cd" || all.some((other) => other.run.pipedTo?.includes(run)),
        )
      : all;
  const telling = exitCode === 0 ? hiddenIn(lines, suspects, results) : lines;
  if (exitCode === 0 && telling.length === 0) return { testsPassed: results.closing === "passed" };
  const fault = faultIn(telling, results);
  const [culprit, isSure] = culpritOf(fault, suspects, lines);
  if (!culprit) return { testsPassed: false };

  const { part } = culprit;
  const given = new Map([...secretsInEnvFiles(root), ...secretsAssignedIn(command)]);
  // One line of a key would not be known for a secret.
  const quotable = fault && !/PRIVATE KEY/.test(output) ? fault.line : "";
  const line = safely(portable(redactWith(quotable, given), root), LINE_KEPT).toWellFormed();
  const blamed = fault?.kind === "usage" ? blamedIn(line, part) : undefined;
  // A usage error about no word of the command comes from something that the command started.
  const kind = !line || !fault ? "vague" : fault.kind === "usage" && !blamed ? "other" : fault.kind;
  const signature = signatureOf({ kind, line });
  const whose = blamed
    ? part.words[0]
    : kind === "vague" || (kind === "other" && signature.split(" ").length < 4)
      ? part.key
      : "";
  const id = newId(shortHash("observed", whose ?? "", signature));
  return { failed: { id, kind, line, part, blamed, isSure }, culprit, testsPassed: false };
}
