// Leaves out the checks whose work another already does.

import { posix } from "node:path";
import { isAmong } from "../../../core/shell/table.ts";
import type { Candidate } from "./candidates.ts";
import { isOpaque } from "./candidates.ts";
import type { Step } from "./steps.ts";

/** These look for tests in every folder below, unless their settings say where. */
const SEARCHING = "bun jest vitest";
const SETTINGS = /^(?:(?:vite|vitest|jest)\.(?:config|workspace)\.\w+|bunfig\.toml)$/;

/** What a check is for, without the builds that go before its tests. */
function workOf({ reading: { steps }, purpose }: Candidate): Step[] {
  const tests = steps.filter(({ runner }) => runner);
  const plain = steps.filter(({ isTask }) => !isTask);
  return purpose === "test" && tests.length > 0 ? tests : plain.length > 0 ? plain : steps;
}

function findsTestsOf({ folder, isGuess }: Candidate, wanted: Step, step: Step): boolean {
  const above = folder.above().find(({ dir }) => dir === step.dir);
  if (!above || !isAmong(step.runner?.name ?? "", SEARCHING) || !isAmong(wanted.runner?.name ?? "", SEARCHING))
    return false;
  if (!isGuess && step.runner?.name !== wanted.runner?.name) return false;
  const settings = above
    .names()
    .flatMap((name) => (SETTINGS.test(name) ? `${name} ${above.text(name)}` : []))
    .join();
  if (/\b(?:projects|workspace)\b/.test(settings)) return step.isWhole;
  if (/\b(?:include|exclude|roots?|testMatch|testPathIgnorePatterns)\b/.test(settings)) return false;
  // To all three, an argument is a part of a path.
  const parts = step.words.slice(step.words[0] === "bun" ? 2 : 1);
  const isChosen = (path: string): boolean => parts.some((part) => path.includes(part));
  return step.isWhole || (!parts.join(" ").includes("--") && folder.tests.length > 0 && folder.tests.every(isChosen));
}

const lineOf = ({ words }: Step): string => words.filter((word) => word !== "." && word !== "-q").join(" ");

/** Whether a step of one check does the work of a step that another wants. */
function does(by: Candidate, step: Step, of: Candidate, wanted: Step): boolean {
  // A task that cannot start here is no reason to go without one that can.
  if (of.isGuess && !by.folder.canRun(by.run) && of.folder.canRun(of.run)) return false;
  if (!wanted.settings.every((setting) => step.settings.includes(setting))) return false;
  if (step.dir !== wanted.dir) {
    const isAbove = !posix.relative(step.dir, wanted.dir).startsWith("..");
    const lintsAll = /^(?:biome \w+|ruff check)$/.test(lineOf(step)) && lineOf(step) === lineOf(wanted);
    return (isAbove && lintsAll) || findsTestsOf(of, wanted, step);
  }
  if (lineOf(step) === lineOf(wanted)) return true;
  if (step.runner && step.runner.name === wanted.runner?.name) {
    // Tags bring in tests that a whole run lacks.
    const addsTests = wanted.words.some((word) => /^--?(?:tags|features|all-features)$/.test(word));
    return of.isGuess || (step.isWhole && !addsTests);
  }
  // The project's own way to run a tool stands for the usual one.
  const toolOf = ({ words: [program = "", verb] }: Step): string =>
    isAmong(program, "go cargo ruff") ? `${program} ${verb}` : program;
  return of.isGuess && toolOf(step) === toolOf(wanted);
}

function isRepeat(candidate: Candidate, others: Candidate[]): boolean {
  const { purpose, isGuess } = candidate;
  const work = workOf(candidate);
  const alike = others.filter((other) => other.purpose === purpose || isGuess || purpose === "check");
  const isDone = (wanted: Step): boolean =>
    alike.some((other) => other.reading.steps.some((step) => does(other, step, candidate, wanted)));
  // A task that gathers others is wanted only where they are not found by themselves.
  return purpose === "check" ? work.some(isDone) : work.length > 0 && work.every(isDone);
}

/** A task that cannot be followed is likely to run those of its name below it, which are known better. */
const mayOnlyCall = (task: Candidate, below: Candidate): boolean =>
  task.folder !== below.folder && task.name === below.name && !below.isGuess && workOf(task).every(isOpaque);

/** Of two that do the same, the earlier stays. */
export function withoutRepeats(candidates: Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates) {
    const near = kept.filter(({ folder }) => folder === candidate.folder || candidate.folder.above().includes(folder));
    if (isRepeat(candidate, near)) continue;
    for (const earlier of near)
      if (isRepeat(earlier, [candidate]) || mayOnlyCall(earlier, candidate)) kept.splice(kept.indexOf(earlier), 1);
    kept.push(candidate);
  }
  return kept;
}
