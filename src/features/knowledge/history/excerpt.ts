// What is kept of a command's output. Most of it is the project's own files, which have a knowledge base of their own.

import { startOf } from "../../../core/base/words.ts";

const WHOLE_UP_TO = 400;
const LONGEST_LINE = 400;
const ROOM = { passed: 3000, failed: 6000 };
/** Where a run sums itself up. */
const LAST_LINES = 5;
const ENDS = { passed: 3, failed: 12 };
const TROUBLE =
  /error|fail|fatal|panic|exception|traceback|warning|denied|refused|not found|no such|cannot |can't |could not|unable to|timed out|invalid|undefined:|unexpected|conflict|^E {2,}|[✗✖]/i;
/** Source code is full of the words for trouble. */
const SOURCE = /[{}(,;[]\s*$|^[\s\d:→|+-]*(?:\/\/|\/?\*|#|(?:if|return|func|def|const|let|import|export|throw|raise) )/;

/** The last lines, those that tell of trouble with the line after each, and the first. A gap is marked. */
export function excerptOf(output: string, hasFailed: boolean): string {
  if (output.length <= WHOLE_UP_TO) return output.trimEnd();
  const outcome = hasFailed ? "failed" : "passed";
  const lines = output.split("\n").filter((line) => line.trim());
  const [kept, seen] = [new Set<number>(), new Set<string>()];
  let room = ROOM[outcome];
  const keep = (at: number): void => {
    const line = lines[at];
    if (line === undefined || room <= 0 || seen.has(line)) return;
    kept.add(at);
    seen.add(line);
    room -= Math.min(line.length, LONGEST_LINE);
  };
  for (let step = 1; step <= LAST_LINES; step++) keep(lines.length - step);
  const troubled = (TROUBLE.test(output) ? lines : []).flatMap((line, at) =>
    TROUBLE.test(line) && (hasFailed || !SOURCE.test(line)) ? at : [],
  );
  // From both ends, since the first error is the cause and the last ones are the verdict.
  for (let step = 0; step < troubled.length / 2 && room > 0; step++)
    for (const at of [troubled[step], troubled.at(-1 - step)] as number[]) {
      keep(at);
      keep(at + 1);
    }
  for (let step = 0; step < ENDS[outcome]; step++) {
    keep(lines.length - 1 - step);
    keep(step);
  }
  return [...kept]
    .sort((a, b) => a - b)
    .map((at) => (at > 0 && !kept.has(at - 1) ? "…\n" : "") + startOf(lines[at] as string, LONGEST_LINE))
    .join("\n");
}
