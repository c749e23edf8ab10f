// A harness cuts a long tool result short, and the consolidator must not decide on part of a record.

import { Failure } from "../../../core/base/failure.ts";

/** Under the smallest limit of any harness. */
const PART_BYTES = 9000;

/** What is left of this server's latest result. */
let unread = "";

export function nextPart(): string {
  if (!unread) throw new Failure("nothing_unread", "The last result is complete.");
  const { read } = new TextEncoder().encodeInto(unread, new Uint8Array(PART_BYTES));
  const part = unread.slice(0, read);
  unread = unread.slice(read);
  return unread ? `${part}\nThis result goes on. Call memory_next_part for the rest before you decide.` : part;
}

/** A result as JSON, or as much of it as one part holds. */
export function firstPart(result: object): string {
  unread = JSON.stringify(result);
  return nextPart();
}
