// Cutting files and working out their terms is three quarters of a build, so a large one shares that among processes.
import { availableParallelism, setPriority } from "node:os";
import { EXECUTABLE } from "../../../core/base/executable.ts";
import { type Analysed, analyse } from "../documents.ts";
import { parseContent } from "./content.ts";
import type { SkipReason } from "./skips.ts";

/** More would only wait for the one process that writes. */
const READER_LIMIT = 4;
/** The parser's trees lie outside the heap, so the collector does not know how much they hold. */
const BYTES_BETWEEN_COLLECTIONS = 500_000;

export type Reading = Analysed | SkipReason;
type Request = [path: string, bytes: Uint8Array];

export async function readHere(projectRoot: string, ...[path, bytes]: Request): Promise<Reading> {
  const parsed = await parseContent(path, bytes, projectRoot);
  return typeof parsed === "string" ? parsed : analyse(path, parsed);
}

/** The job in a reader's process, which answers in the order in which it is asked, and ends with its parent. */
export function serveReadings(projectRoot: string): Promise<void> {
  setPriority(10);
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let [last, uncollected] = [Promise.resolve(), 0];
  async function answer([path, bytes]: Request): Promise<void> {
    process.send?.(await readHere(projectRoot, path, bytes));
    uncollected += bytes.length;
    if (uncollected > BYTES_BETWEEN_COLLECTIONS) {
      uncollected = 0;
      Bun.gc(false);
    }
    // Lets the answer go out, and frees the trees that were collected.
    await new Promise(setImmediate);
  }
  process.on("message", (request: Request) => {
    last = last.then(() => answer(request));
    last.catch(reject);
  });
  process.on("disconnect", resolve);
  return promise.finally(() => process.connected && process.disconnect?.());
}

class Reader {
  waitingBytes = 0;
  private readonly waiting: ((reading: Reading | undefined) => void)[] = [];
  private readonly child: Bun.Subprocess;
  private hasEnded = false;

  constructor(projectRoot: string) {
    this.child = Bun.spawn([EXECUTABLE, "--project", projectRoot, "--job", "knowledge-reader"], {
      argv0: "rutter-indexer",
      stdio: ["ignore", "ignore", "ignore"],
      ipc: (reading: Reading) => this.waiting.shift()?.(reading),
      onDisconnect: () => {
        this.hasEnded = true;
        for (const answer of this.waiting.splice(0)) answer(undefined);
      },
    });
  }

  /** Undefined once its process has ended. */
  async read(...request: Request): Promise<Reading | undefined> {
    if (this.hasEnded) return undefined;
    this.child.send(request);
    this.waitingBytes += request[1].length;
    const reading = await new Promise<Reading | undefined>((answer) => this.waiting.push(answer));
    this.waitingBytes -= request[1].length;
    return reading;
  }

  close(): void {
    this.waiting.length = 0;
    this.child.kill();
  }
}

export class Readers {
  readonly count = availableParallelism() > 1 ? Math.min(READER_LIMIT, availableParallelism()) : 0;
  private readonly started: Reader[] = [];

  constructor(private readonly projectRoot: string) {}

  /** What a reader fails at is done here, where its failure is then reported. */
  async read(...request: Request): Promise<Reading> {
    const reading = await Promise.try(() => this.leastBusy()?.read(...request)).catch(() => undefined);
    return reading ?? readHere(this.projectRoot, ...request);
  }

  private leastBusy(): Reader | undefined {
    if (this.started.length < this.count) this.started.push(new Reader(this.projectRoot));
    return this.started.toSorted((a, b) => a.waitingBytes - b.waitingBytes)[0];
  }

  [Symbol.dispose](): void {
    for (const reader of this.started) reader.close();
  }
}
