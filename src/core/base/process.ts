import { cancellation, handOver, variables } from "./environment.ts";
import { codeOf } from "./failure.ts";

export interface ProcessPlan {
  cwd: string;
  timeoutMs: number;
  env?: Record<string, string | undefined>;
  input?: string;
  /** It reads this process's own standard input. */
  sharesInput?: boolean;
  onOutput(bytes: Uint8Array, stream: "stdout" | "stderr"): void;
}

export interface Ending {
  /** As a shell gives it: 127 for a missing program, and 128 more than the number of a signal. */
  exitCode: number;
  timedOut: boolean;
  /** This process was told to stop, or its call was cancelled, and it passed that on. */
  wasInterrupted?: boolean;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const GRACE_MS = 1000;

/** Until `cleanUp` ends, a signal to stop does not end the process. The result says whether one has come. */
export function catchStop(cleanUp: DisposableStack): () => boolean {
  let isStopped = false;
  const stop = (): void => {
    isStopped = true;
  };
  for (const signal of STOP_SIGNALS) {
    process.on(signal, stop);
    cleanUp.defer(() => process.off(signal, stop));
  }
  return () => isStopped;
}

/** The environment without what git sets for its hooks, which would point a program's own git at this commit. */
export function plainEnvironment(): Record<string, string | undefined> {
  const isHooks = /^GIT_(INDEX_FILE|DIR|WORK_TREE|PREFIX|EDITOR|AUTHOR_\w+|CONFIG_PARAMETERS)$/;
  return Object.fromEntries(Object.entries(variables()).filter(([name]) => !isHooks.test(name)));
}

function start(argv: string[], { cwd, env = plainEnvironment(), input, sharesInput }: ProcessPlan) {
  const stdin = sharesInput ? "inherit" : input === undefined ? "ignore" : Buffer.from(input);
  return Bun.spawn(argv, { cwd, env, stdin, stdout: "pipe", stderr: "pipe", detached: true });
}

/** Runs a program in a process group of its own, none of which outlives the call, its time or this process. */
export async function runToEnd(argv: string[], plan: ProcessPlan): Promise<Ending> {
  // A project's command runs in the hook's own process, with its limits, and ends when the harness ends that.
  handOver();
  const cancelled = cancellation();
  if (cancelled?.aborted) return { exitCode: 143, timedOut: false, wasInterrupted: true };
  let child: ReturnType<typeof start>;
  try {
    child = start(argv, plan);
  } catch (error) {
    const isMissing = codeOf(error) === "ENOENT";
    plan.onOutput(
      Buffer.from(`${argv[0]}: ${isMissing ? "command not found" : `cannot be run (${codeOf(error)})`}\n`),
      "stderr",
    );
    return { exitCode: isMissing ? 127 : 126, timedOut: false };
  }
  const ending: Ending = { exitCode: 0, timedOut: false };
  const timers: Timer[] = [];
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-child.pid, signal);
    } catch {
      // All of it has ended.
    }
  };
  const stop = (signal: NodeJS.Signals, cause: "timedOut" | "wasInterrupted"): void => {
    ending[cause] = true;
    signalGroup(signal);
    timers.push(setTimeout(() => signalGroup("SIGKILL"), GRACE_MS));
  };
  const interrupt = (signal: NodeJS.Signals): void => stop(signal, "wasInterrupted");
  const deadline = setTimeout(() => stop("SIGTERM", "timedOut"), plan.timeoutMs);
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  const cancel = (): void => interrupt("SIGTERM");
  cancelled?.addEventListener("abort", cancel);

  const reading = (["stdout", "stderr"] as const).map(async (stream) => {
    for await (const bytes of child[stream]) plan.onOutput(bytes, stream);
  });
  ending.exitCode = await child.exited;
  clearTimeout(deadline);
  // Something that it left running may hold its output open.
  await Promise.race([Promise.all(reading), new Promise((resolve) => timers.push(setTimeout(resolve, GRACE_MS)))]);
  signalGroup("SIGKILL");
  for (const timer of timers) clearTimeout(timer);
  for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  cancelled?.removeEventListener("abort", cancel);
  return ending;
}

/** Keeps the end of what it is given. */
export class Tail {
  private chunks: Uint8Array[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(bytes: Uint8Array): void {
    this.chunks.push(bytes);
    this.size += bytes.length;
    if (this.size < 2 * this.limit) return;
    const kept = Buffer.concat(this.chunks).subarray(-this.limit);
    // From the start of a line, since half a credential would not be known for one.
    this.chunks = [kept.subarray(kept.indexOf(10) + 1)];
    this.size = this.limit;
  }

  get text(): string {
    return Bun.stripANSI(Buffer.concat(this.chunks).toString());
  }
}
