// Finds a check among the steps of a longer or a differently spelled command.
import { isAmong } from "../../../core/shell/table.ts";
import { neededIn, type Reading } from "./reading.ts";
import type { Step } from "./steps.ts";

/** To these a path only chooses among the tests that a whole run has too. */
function isFolderOf({ words: [program = ""] }: Step, word: string): boolean {
  if (program === "go") return /^\.\/[\w./-]*$/.test(word);
  return (
    isAmong(program, "bun jest vitest") && /^\w[\w./-]*$/.test(word) && !isAmong(word, "bench typecheck related list")
  );
}

function includes(step: Step, wanted: Step): boolean {
  if (step.dir !== wanted.dir || !Bun.deepEquals(step.settings.toSorted(), wanted.settings.toSorted())) return false;
  if (wanted.demands?.some((flag) => !step.demands?.includes(flag))) return false;
  if (Bun.deepEquals(step.words, wanted.words)) return true;
  const isPart = wanted.words.every((word) => step.words.includes(word) || isFolderOf(wanted, word));
  return (
    step.isWhole &&
    step.runner?.name === wanted.runner?.name &&
    isPart &&
    step.words.every((word) => wanted.words.includes(word) || isAmong(word, "./... --workspace"))
  );
}

/** The steps of `command` on which the check's outcome rests, if it has all of the check's, in their order. */
export function stepsFor(check: Reading, command: Reading): Step[] | undefined {
  if (!check.isPlain) return check.key === command.key ? neededIn(command) : undefined;
  const [found, needed]: [Step[], Step[]] = [[], neededIn(check)];
  let from = 0;
  for (const wanted of check.steps) {
    from = command.steps.findIndex((step, at) => at >= from && includes(step, wanted)) + 1;
    if (from === 0) return undefined;
    if (needed.includes(wanted)) found.push(command.steps[from - 1] as Step);
  }
  return found.length > 0 ? found : undefined;
}
