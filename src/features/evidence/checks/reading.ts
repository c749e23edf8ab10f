// What a command comes to, as far as its text and the project's tasks tell.

import { relative } from "node:path";
import { variables } from "../../../core/base/environment.ts";
import { fileCache } from "../../../core/base/file-cache.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import type { Runner } from "../../../core/runners/runner.ts";
import type { Effects } from "../../../core/shell/effects.ts";
import { isAmong, rowFor } from "../../../core/shell/table.ts";
import { type Followed, follow, type Step } from "./steps.ts";
import { TOOLS } from "./tools.ts";

export interface Reading extends Followed {
  /** Equal for commands that check the same. */
  key: string;
  /** The command can exit 0 though what it checks has failed. */
  hidesFailure: boolean;
  setsVariables: boolean;
  /** It expands nothing but exit codes, so what it echoes is in its text. */
  isLiteral: boolean;
}

const isChecker = ({ runner, words: [program = ""] }: Step): boolean =>
  runner !== undefined || isAmong(program, "make just") || rowFor(TOOLS, program) !== undefined;

/** Those without whose success the command has not passed. */
export function neededIn({ steps, compares }: Followed): Step[] {
  const binding = steps.filter(({ isOptional }) => !isOptional);
  const last = compares
    ? undefined
    : binding.findLast(({ isTask, words }) => !isTask && !isAmong(words[0] ?? "", "rm kill"));
  const outermost = binding.at(-1);
  return binding.filter((step) => step.decides || isChecker(step) || step === last || step === outermost);
}

export const keyOf = (steps: Step[], more: string[] = []): string =>
  shortHash(
    JSON.stringify([
      steps.map(({ dir, words }) => [dir, words]),
      [...new Set(steps.flatMap(({ settings }) => settings)), ...more].sort(),
    ]),
  );

const readings = fileCache<Reading>();

/** `effects` are the command's own, where they are known already. */
export function readCommand(command: string, cwd: string, root: string, effects?: Effects): Reading {
  const read = (): Reading => readAnew(command, cwd, root, effects);
  return effects ? read() : readings([root, cwd, command].join("\0"), read);
}

function readAnew(command: string, cwd: string, root: string, effects?: Effects): Reading {
  const followed = follow(command, cwd, root, effects);
  const { steps, isPlain } = followed;
  // Where its steps do not say all, as with grep, a command is known by its text.
  const text = [relative(root, cwd), command.trim()];
  return {
    ...followed,
    key: steps.length === 0 ? shortHash(...text) : keyOf(steps, isPlain ? [] : text),
    hidesFailure: neededIn(followed).some(({ decides }) => !decides),
    setsVariables: steps.some(({ settings }) => settings.length > 0),
    isLiteral: !/`|\$(?!\?|\{PIPESTATUS\[\d\]\})/.test(command),
  };
}

/** It cannot fail, or can only if a file is missing. */
export const checksNothing = ({ steps, compares }: Reading): boolean => steps.length === 0 && !compares;

/** Its one test runner, if that runs all the tests of a folder in the project. */
export function wholeRunIn({ steps }: Reading): Step | undefined {
  const [step, ...others] = steps.filter(({ runner }) => runner);
  return step?.isWhole && others.length === 0 && step.settings.length === 0 && !step.dir.startsWith("..")
    ? step
    : undefined;
}

export const runnersIn = ({ steps }: Pick<Reading, "steps">): Runner[] => steps.flatMap(({ runner }) => runner ?? []);

export const mayBeACheck = ({ steps }: Reading): boolean => steps.some((step) => step.task || isChecker(step));

const NARROWING =
  /(?:^|\s)(?:--(?:onlyChanged|onlyFailures|changed(?:Since)?|findRelatedTests|lf|last-failed|testmon|shard|stepwise|sw|collect-only))\b/;
const NARROWING_VARIABLES = {
  PYTEST_ADDOPTS: /(?:^|\s)(?:-[km]|--(?:deselect|ignore|lf|last-failed|testmon|sw|co)\b|[\w/]+\.py)/,
  GOFLAGS: /-(?:run|skip)=/,
  NODE_OPTIONS: /--test-(?:name-pattern|skip-pattern|only|shard)/,
};

/** What makes a check run some of its tests now and others another time: a flag, or a variable of this process. */
export function narrowingOf(steps: Step[]): string | undefined {
  const runners = steps.filter(({ runner }) => runner);
  const variable =
    runners.length > 0
      ? Object.entries(NARROWING_VARIABLES).find(([name, pattern]) => pattern.test(variables()[name] ?? ""))
      : undefined;
  return variable?.[0] ?? runners.map(({ words }) => NARROWING.exec(words.join(" "))?.[0].trim()).find(Boolean);
}
