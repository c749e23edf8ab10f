import { fits } from "../../core/base/globs.ts";

/** With its paths as globs. */
export interface Excepted {
  path: string[];
  rule: string;
  reason: string;
}

export const secretRule = (kind: string): string => `secret/${kind.toLowerCase().replaceAll(" ", "_")}`;

export function reasonFor(path: string, rule: string, exceptions: Excepted[]): string | undefined {
  return exceptions.find(
    (one) => (one.rule === rule || one.rule === rule.replace(/\/.*/, "/*")) && fits(path, one.path),
  )?.reason;
}
