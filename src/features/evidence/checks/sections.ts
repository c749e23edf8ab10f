// Parts the output of a command such as `a; echo ---; b` by the lines that it echoes.

import { resultsIn } from "../../../core/runners/output.ts";
import type { Run } from "../../../core/shell/effects.ts";
import { type Reading, runnersIn } from "./reading.ts";

/** Some of a command's runs, with what they printed. */
export interface Section {
  reading: Reading;
  output: string;
}

function headingOf({ program, args, isShown, isConditional, pipedTo, outputFile }: Run): string | undefined {
  const isPlain = program === "echo" && isShown && !isConditional && !pipedTo && !outputFile;
  return (isPlain && args.join(" ").trim()) || undefined;
}

/** Empty if it cannot be parted. */
export function sectionsOf(reading: Reading, output: string): Section[] {
  const echoed = reading.idle.flatMap((run, at) => {
    const text = headingOf(run);
    return text ? { text, at } : [];
  });
  // A harness may put errors after all the rest, so a failure anywhere could be any section's.
  if (echoed.length === 0 || resultsIn(output, runnersIn(reading)).closing !== "passed") return [];
  const lines = output.split("\n");
  const texts = new Set(echoed.map(({ text }) => text));
  const found = lines.flatMap((line, at) => (texts.has(line.trim()) ? at : []));
  if (found.length !== echoed.length || found.some((line, at) => lines[line]?.trim() !== echoed[at]?.text)) return [];
  return [...echoed, { at: reading.idle.length }].map(({ at: to }, at) => {
    const from = echoed[at - 1]?.at ?? -1;
    const steps = reading.steps.filter(({ idleBefore }) => idleBefore > from && idleBefore <= to);
    return {
      reading: { ...reading, steps, idle: reading.idle.slice(from + 1, to) },
      output: lines.slice((found[at - 1] ?? -1) + 1, found[at]).join("\n"),
    };
  });
}
