// JSON over HTTP on a Unix socket. Only Rutter's own processes speak it, so it may change in any release,
// apart from /status and /stop, by which one version ends another.
import type { Outcome } from "../../core/operation/events.ts";

export interface HookCall {
  harness: string;
  components: string;
  /** As the harness sent it, or undefined where that was too large to read. */
  payload: unknown;
  /** The doctor is firing it. */
  isTrial: boolean;
  /** What the components that must run in the hook's own process have said. */
  earlier?: Outcome[];
}

export type Job =
  | { kind: "ping" }
  | { kind: "hook"; call: HookCall }
  | { kind: "operation"; operation: string; input: unknown; actor: string };

export interface WorkRequest {
  job: Job;
  /** The caller's worktree. */
  root: string;
  /** A service ends for a caller that shares neither of these two with it. */
  build: string;
  executable: string | undefined;
  /** After this time the caller has stopped listening. */
  deadline: number;
}

export interface ServiceStatus {
  running: true;
  pid: number;
  version: string;
  build: string;
  socket: string;
  model: { name: string; state: "ready" | "preparing" | "unavailable"; problem?: string };
  /** Passages that still lack a vector. */
  backlog: number | null;
  memory_bytes: number;
}

/** The service is out of date, and is ending. */
export const RETIRING = 409;
