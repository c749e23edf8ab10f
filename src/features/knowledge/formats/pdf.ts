// A PDF is parsed in a process of its own, so that a heavy or broken one can neither stall nor bloat the indexer.
import { EXECUTABLE } from "../../../core/base/executable.ts";
import { Failure } from "../../../core/base/failure.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import type { Parsed } from "./chunk.ts";
import { plainOutline } from "./outline.ts";
import { chunksOf } from "./text.ts";

const TIME_LIMIT_MS = 120_000;
const TEXT_LIMIT = 16 * 1024 * 1024;

/** The job in that process: the file on standard input, and its pages' text as the last line of standard output. */
export async function printPages(): Promise<void> {
  const { extractText } = await import("unpdf");
  const { text } = await extractText({ data: await Bun.stdin.bytes(), verbosity: 0 });
  await Bun.write(Bun.stdout, `\n${JSON.stringify(text)}`);
}

/** Undefined for a file that is encrypted, broken or past the limits. */
export async function parsePdf(bytes: Uint8Array, projectRoot: string): Promise<Parsed | undefined> {
  const startedAt = Date.now();
  const child = Bun.spawn([EXECUTABLE, "--project", projectRoot, "--job", "pdf"], {
    argv0: "rutter-indexer",
    stdio: [bytes, "pipe", "ignore"],
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  const [output, exitCode] = await Promise.all([child.stdout.text(), child.exited]);
  const wasStopped = child.signalCode === "SIGKILL" || child.signalCode === "SIGTERM";
  // That says nothing about the file, which stays to be read.
  if (wasStopped && Date.now() - startedAt < TIME_LIMIT_MS) throw new Failure("killed", "The PDF reader was killed.");
  if (exitCode !== 0 || output.length > TEXT_LIMIT) return undefined;
  const pages: string[] = JSON.parse(output.slice(output.lastIndexOf("\n")));
  const chunks = pages.flatMap((page, at) => {
    const lines = mask(page.toWellFormed().replaceAll("\0", "")).split("\n");
    return chunksOf(plainOutline(lines)).map((chunk) => ({ ...chunk, page: at + 1 }));
  });
  return { title: undefined, chunks };
}
