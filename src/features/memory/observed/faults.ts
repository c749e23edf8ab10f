// The one line of a failure's output that tells it from other failures, and what kind of failure that is.

import { OUTER_FAILURE } from "../../../core/runners/output.ts";
import type { TestResults } from "../../../core/runners/runner.ts";
import { FINE, TROUBLE } from "../moments/error-lines.ts";

/**
 * - `usage`: the command is not one that this machine's tools take.
 * - `pattern`: the shell would not pass on an unquoted pattern.
 * - `path`: it named a file that is not there.
 * - `code`: a test, compiler, linter or merge ran, and found fault.
 * - `other`: any other error. With `vague`, no line speaks of one.
 */
export type FaultKind = "usage" | "pattern" | "path" | "code" | "other" | "vague";

export interface Fault {
  kind: FaultKind;
  line: string;
}

export const USAGE =
  /command not found|^(?:\S*sh|env): (?:\d+: )?\S+: not found$|(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|unsupported|bad) (?:\w+ )?(?:sub)?(?:command|option|flag|argument|switch|task|target|recipe|field)s?\b(?! type)|is not an? \w+ command|flag provided but not defined|missing script|script not found|command "[^"]+" not found|no rule to make target|no task \S+ found|does not contain recipe/i;
const PATTERN = /no matches found: /;
const PATH = /no such file or directory|directory not found|did not match any file|can't open file/i;
/** What is amiss around the code, though a test may be the one to say so. */
const SURROUNDINGS =
  /ECONNREFUSED|ENOTFOUND|EADDRINUSE|EACCES|ENOSPC|connection refused|address already in use|could not connect|cannot connect|cannot find (?:module|package)|no module named|permission denied|operation not permitted|build constraints exclude|(?:environment variable|env var).*(?:not set|missing|required)|executable doesn't exist|out of memory/i;
/** With a place in a source file. */
const DIAGNOSTIC = /^(?:vet: |--> )?\S+\.\w{1,6}(?::\d+:|\(\d+,\d+\):|:\d+$)|^error\[E\d+\]|\berror TS\d+/;
const LINTED =
  /^\S+\.\w{1,6} (?:format|organizeImports|assist\S*) ━|^Found \d+ errors?|\d+ problems? \(|^\d+ issues?:|code style issues|would reformat|Some \w+ were emitted|^CONFLICT \(|^Automatic merge failed/i;
export const ERROR =
  /^(?:(?:npm )?(?:error|ERR!)|fatal|panic|[\w.]*(?:Error|Exception))(?:\[\w+\]| \w*\d+| \[\w+\])?:/i;
/** It says that something failed, and not what. */
const CLOSING =
  /^(?:FAIL(?:ED)?\b\S*(?:\s+\S+\s+[\d.]+s)?$|Traceback |[$>#] |(?:npm )?(?:warn(?:ing)?|hint|note|info|debug)\b|exit status \d+$|Shell cwd was reset|.*\b0 (?:fail|errors?)\b|npm (?:error|ERR!) (?:code|A complete log|Lifecycle|path|command|workspace|location)|error: script "|\S* ?ERROR task failed|at |Node\.js v)/i;

/** A task runner puts the task's name before each line. */
export const unprefixed = (line: string): string => line.replace(/^\[[\w:-]+\] +/, "");

/** By its own name, and not only its package's. */
export const isFailedTest = ({ kind, line }: Fault): boolean =>
  kind === "code" && /^FAIL (?!\S*\/[^\s:]*$)\S/.test(line);

export const isCodeFault = (line: string): boolean => DIAGNOSTIC.test(line) && /error|\.go:\d+:\d+: /i.test(line);

export function faultIn(all: string[], { closing, failures, counts }: TestResults): Fault | undefined {
  const lines = all.map(unprefixed).filter((line) => !CLOSING.test(line) && !FINE.test(line) && /\p{L}{2}/u.test(line));
  const first = (kind: FaultKind, pattern: RegExp, among = lines): Fault | undefined => {
    const line = among.find((one) => pattern.test(one));
    return line === undefined ? undefined : { kind, line };
  };
  // Tests print errors on purpose, so where some have run, only what the runner blames counts.
  const [test] = failures;
  if (closing === "failed" && (counts?.passed || test) && !lines.some((line) => /\[setup failed\]/.test(line))) {
    const message = test?.message.split("\n") ?? [];
    const line =
      first("code", DIAGNOSTIC, /build failed/.test(all.join()) ? lines : [])?.line ??
      (test ? `FAIL ${test.name}` : all.findLast((one) => /\b[1-9]\d* (?:fail|error)|FAIL/.test(one)));
    return first("other", SURROUNDINGS, message) ?? { kind: "code", line: line ?? "FAIL" };
  }
  // A program ends on its error, and what comes long before is its ordinary output.
  const own = counts?.passed ? lines.slice(-8) : lines;
  const said = own.filter((line) => !DIAGNOSTIC.test(line));
  const ends = said.length > 24 ? [...said.slice(0, 8), ...said.slice(-16)] : said;
  const last = ends.at(-1);
  return (
    first("pattern", PATTERN, ends) ??
    first("usage", USAGE, ends) ??
    first("other", SURROUNDINGS, ends) ??
    first("path", PATH, ends) ??
    first(
      "code",
      LINTED,
      own.filter((line) => line.includes("━")),
    ) ??
    first(
      "code",
      DIAGNOSTIC,
      own.filter((line) => / /.test(line)),
    ) ??
    first("code", LINTED, own) ??
    first("other", ERROR, all.includes("Traceback (most recent call last):") ? ends.toReversed() : ends) ??
    first(
      "other",
      TROUBLE,
      ends.filter((line) => !OUTER_FAILURE.test(line)),
    ) ??
    (last === undefined ? undefined : { kind: "vague", line: last })
  );
}

/** The same for the same failure, whatever its line numbers, times, ids and temporary folders. */
export function signatureOf({ kind, line }: Fault): string {
  if (kind === "pattern") return `${kind} ${/found: --/.test(line) ? "option" : line.includes("?") ? "query" : "path"}`;
  const missing =
    kind === "path" ? line.match(/[^\s:'"`]*[^\s:'"`/]\/[^\s:'"`/]+(?=\/?(?:[\s:'"`]|$))/)?.[0] : undefined;
  // Whichever program says so.
  if (missing) return `there is no file ${missing.split("/").slice(-2).join("/")}`;
  return line
    .replace(/^FAIL \S*\/\S* (?=\S)/, "FAIL ")
    .replace(/^(?:\S*sh|\(eval\)):(?: line)? ?(?:\w+:)*? ?(?:\d+:)? */, "")
    .replace(/^command not found: (\S+)$/, "$1: command not found")
    .replace(/(?<![\w.])[~/][^\s'"`:]*\//g, "/")
    .replace(/\b(?=[a-f]*\d)[\da-f]{7,}\b|(?<![a-z])\d+(?:\.\d+)*/gi, "0")
    .replace(/^\S+ (?=format ━)|━+/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}
