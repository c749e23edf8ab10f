import type { OnProgress } from "../../core/retrieval/model-files.ts";

const BAR_WIDTH = 24;

function estimate(elapsedMs: number, done: number, left: number): string {
  if (done <= 0 || left <= 0 || elapsedMs < 1000) return "";
  const seconds = Math.ceil((elapsedMs * left) / done / 1000);
  return `, about ${seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
}

/** A bar on standard error. Where that is no terminal, a line for each quarter of a job that takes a while. */
export function progressBar(): { onProgress: OnProgress; clear(): void } {
  let shown = "";
  let start: { label: string; at: number; done: number } | undefined;

  const onProgress: OnProgress = (label, done, total) => {
    const { isTTY } = process.stderr;
    if (start?.label !== label) start = { label, at: Date.now(), done };
    const elapsed = Date.now() - start.at;
    const step = isTTY ? 0.01 : 0.25;
    const share = Math.floor(Math.max(0, done / total) / step) * step;
    const filled = Math.round(share * BAR_WIDTH);
    const bar = `${label} [${"#".repeat(filled)}${"-".repeat(BAR_WIDTH - filled)}] ${Math.round(share * 100)}%`;
    const line = bar + estimate(elapsed, done - start.done, total - done);
    const isBrief = !isTTY && total < 1000 && elapsed < 2000;
    if ((isTTY ? line : bar) === shown || isBrief) return;
    shown = isTTY ? line : bar;
    process.stderr.write(isTTY ? `\r\x1b[K${line}` : `${line}\n`);
  };

  return {
    onProgress,
    clear() {
      if (shown && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
    },
  };
}
