import type { OnProgress } from "../retrieval/model-files.ts";

const BAR_WIDTH = 24;

/** A bar on standard error. Where that is no terminal, a line for each quarter of a job that takes a while. */
export function progressBar(): { onProgress: OnProgress; clear(): void } {
  let shown = "";
  let startedAt: number | undefined;

  const onProgress: OnProgress = (label, done, total) => {
    const { isTTY } = process.stderr;
    startedAt ??= Date.now();
    const step = isTTY ? 0.01 : 0.25;
    const share = Math.floor(Math.max(0, done / total) / step) * step;
    const filled = Math.round(share * BAR_WIDTH);
    const line = `${label} [${"#".repeat(filled)}${"-".repeat(BAR_WIDTH - filled)}] ${Math.round(share * 100)}%`;
    const isBrief = !isTTY && total < 1000 && Date.now() - startedAt < 2000;
    if (line === shown || isBrief) return;
    shown = line;
    process.stderr.write(isTTY ? `\r\x1b[K${line}` : `${line}\n`);
  };

  return {
    onProgress,
    clear() {
      if (shown && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
    },
  };
}
