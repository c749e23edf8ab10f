// The service works for many callers at once, each with variables and a folder of its own. Code that a hook can reach
// asks here, and never `process`.
import { Failure } from "./failure.ts";

export type Variables = Record<string, string | undefined>;

export interface Environment {
  variables: Variables;
  cwd: string;
  parentPid: number;
  /** In the MCP server: aborted once the client has cancelled the call. */
  signal?: AbortSignal;
  /** In the service, while it works for a hook that can do the same by itself. */
  hook?: { hasLeft(): boolean /** False once that is too late. */; handOver(): boolean };
}

let callers: () => Environment | undefined = () => undefined;

export const variables = (): Variables => callers()?.variables ?? process.env;

export const workingFolder = (): string => callers()?.cwd ?? process.cwd();

export const parentPid = (): number => callers()?.parentPid ?? process.ppid;

export const cancellation = (): AbortSignal | undefined => callers()?.signal;

/** Call where stopping leaves nothing half done. */
export function requireWanted(): void {
  if (cancellation()?.aborted) throw new Failure("cancelled", "The call was cancelled.");
}

export const canHandOver = (): boolean => callers()?.hook !== undefined;

export const isHandedOver = (): boolean => callers()?.hook?.hasLeft() === true;

/**
 * Call before work that the service must not do for a hook, which then answers the whole event by itself. That holds
 * even if the error is caught on its way.
 */
export function handOver(): void {
  if (callers()?.hook?.handOver()) throw new Failure("handed_over", "The hook does this by itself.");
}

export function takeEnvironmentFrom(current: () => Environment | undefined): void {
  callers = current;
}
