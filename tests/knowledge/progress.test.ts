import { expect, setSystemTime, test } from "bun:test";
import { progressBar } from "../../src/entry/cli/progress.ts";

/** What is printed, where that is no terminal, for a job that has done so much after so many seconds. */
function linesFor(total, steps) {
  const { isTTY, write } = process.stderr;
  const lines = [];
  Object.assign(process.stderr, { isTTY: false, write: (line) => lines.push(line) });
  try {
    const { onProgress } = progressBar();
    for (const [seconds, done] of steps) {
      setSystemTime(Date.UTC(2030, 0, 1) + seconds * 1000);
      onProgress("Embedding", done, total);
    }
  } finally {
    Object.assign(process.stderr, { isTTY, write });
    setSystemTime();
  }
  return lines;
}

test("a long job prints each quarter once, with the time left once it has run for a second", () => {
  const steps = [
    [0, 0],
    [0.5, 500],
    [5, 1000],
    [6, 1100],
    [600, 1500],
  ];
  expect(linesFor(2000, steps)).toEqual([
    "Embedding [------------------------] 0%\n",
    "Embedding [######------------------] 25%\n",
    "Embedding [############------------] 50%, about 5 s left\n",
    "Embedding [##################------] 75%, about 3 min left\n",
  ]);
});
