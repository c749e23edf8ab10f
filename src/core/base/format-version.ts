import { Failure } from "./failure.ts";

/** A file with no version has the first. One from a later release is refused whole, so that nothing in it is lost. */
export function checkFormat(found: unknown, known: number, what: string): void {
  if (found === undefined || (Number.isInteger(found) && (found as number) >= 1 && (found as number) <= known)) return;
  throw new Failure(
    "newer_format",
    `${what} has format ${JSON.stringify(found)}, and this Rutter reads up to ${known}. Upgrade Rutter.`,
  );
}
