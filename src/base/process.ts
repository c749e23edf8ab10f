import { spawn } from "node:child_process";
import { constants } from "node:os";
import { codeOf } from "./failure.ts";

export interface ProcessPlan {
  cwd: string;
  timeoutMs: number;
  env?: Record<string, string | undefined>;
  input?: string;
  onOutput(bytes: Buffer, stream: "stdout" | "stderr"): void;
}

export interface Ending {
  /** As a shell gives it: 127 for a missing program, and 128 more than the number of a signal. */
  exitCode: number;
  timedOut: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const GRACE_MS = 1000;

/** The environment without what git sets for its hooks, which would point a program's own git at this commit. */
export function plainEnvironment(): Record<string, string | undefined> {
  const isHooks = /^GIT_(INDEX_FILE|DIR|WORK_TREE|PREFIX|EDITOR|AUTHOR_\w+|CONFIG_PARAMETERS)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isHooks.test(name)));
}

/** Runs a program in a process group of its own, none of which outlives the call, its time or this process. */
export function runToEnd([program = "", ...args]: string[], plan: ProcessPlan): Promise<Ending> {
  const { promise, resolve } = Promise.withResolvers<Ending>();
  const child = spawn(program, args, { cwd: plan.cwd, env: plan.env ?? plainEnvironment(), detached: true });
  const timers: Timer[] = [];
  let timedOut = false;
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, signal);
    } catch {
      // All of it has ended.
    }
  };
  const stop = (signal: NodeJS.Signals): void => {
    signalGroup(signal);
    timers.push(setTimeout(() => signalGroup("SIGKILL"), GRACE_MS));
  };
  const finish = (exitCode: number): void => {
    signalGroup("SIGKILL");
    for (const timer of timers) clearTimeout(timer);
    for (const signal of SIGNALS) process.off(signal, stop);
    resolve({ exitCode, timedOut });
  };

  const deadline = setTimeout(() => {
    timedOut = true;
    stop("SIGTERM");
  }, plan.timeoutMs);
  timers.push(deadline);
  for (const signal of SIGNALS) process.on(signal, stop);
  for (const stream of ["stdout", "stderr"] as const)
    child[stream]?.on("data", (bytes) => plan.onOutput(bytes, stream));
  child.stdin?.on("error", () => {}).end(plan.input);
  child.on("error", (error) => finish(codeOf(error) === "ENOENT" ? 127 : 126));
  child.on("exit", (code, signal) => {
    const exitCode = code ?? 128 + constants.signals[signal ?? "SIGKILL"];
    clearTimeout(deadline);
    // Something that it left running may hold its output open.
    timers.push(setTimeout(() => finish(exitCode), GRACE_MS));
    child.on("close", () => finish(exitCode));
  });
  return promise;
}

/** Keeps the end of what it is given. */
export class Tail {
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(bytes: Buffer): void {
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
