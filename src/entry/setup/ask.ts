import type { Context } from "../../core/operation/context.ts";

/** Undefined where there is no person at a terminal, or their input ends. */
export function askPerson(question: string, { wantsJson }: Context): boolean | undefined {
  if (!process.stdin.isTTY || !process.stdout.isTTY || wantsJson) return undefined;
  const answer = prompt(question, "yes");
  return answer === null ? undefined : /^\s*y/i.test(answer);
}
