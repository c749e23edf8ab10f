// A line of JSON each way on a Unix socket. Only Rutter's own processes speak it. An MCP server that has outlived an
// upgrade still does, so a change must leave its requests either right or declined.
import type { Environment } from "../../core/base/environment.ts";

export const PAYLOAD_LIMIT = 32 * 1024 * 1024;

export interface HookCall {
  /** `guard` or `hook`. */
  role: string;
  args: string[];
  /** As the harness sent it, or null where that was too large to read. */
  payload: string | null;
  /** Tells this firing from any other. */
  delivery: string;
}

export type Job =
  | ({ kind: "hook" } & HookCall)
  | { kind: "operation"; root: string; operation: string; input: unknown; actor: string }
  /** To open a project, or to close it, or to say how it stands. */
  | { kind: "open" | "release" | "status"; root: string }
  | { kind: "stop" };

export interface ServiceRequest {
  job: Job;
  environment: Environment;
  pid: number;
  sentAt: number;
}

/** `absent` is from a service that is ending. After a reply that `awaitsReceipt`, the caller says that it has passed it on, and another follows. */
export type Reply = { result: unknown; awaitsReceipt?: boolean } | "absent" | "declined";

/** A hook gives up on a service that has been silent for this long. One that is at work sends a space now and then. */
export const HOOK_PATIENCE_MS = 300;

export interface PartStatus {
  pid: number;
  version: string;
  build: string;
  socket: string;
  memory_bytes: number;
  model?: { name: string; state: "ready" | "preparing" | "unavailable" | "not loaded"; problem?: string };
  /** Passages that still lack a vector. */
  backlog?: number | null;
}
