export const EXIT = { done: 0, failed: 1, usage: 2, unobserved: 2, needsPerson: 3 } as const;

/** An expected failure. Its message names the cause and the fix; its code is safe to log. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

export function usageFailure(message: string): Failure {
  return new Failure("bad_usage", message, EXIT.usage);
}

export function tooLarge(source: string, limit: number): Failure {
  const size = limit % 2 ** 20 === 0 ? `${limit / 2 ** 20} MiB` : `${limit} bytes`;
  return new Failure("too_large", `${source} is over the limit of ${size}.`);
}

/** The code of a Failure, a system error or a SQLite error; otherwise the error's class. */
export function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return "unknown";
  return "code" in error && typeof error.code === "string" ? error.code : error.name;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a judged tool call. */
export const DECISION_EXITS = {
  allow: EXIT.done,
  deny: EXIT.failed,
  unobserved: EXIT.unobserved,
  ask: EXIT.needsPerson,
};
