import type { Cleaner } from "./cleaner.ts";

/** What a history base has not taken in yet. */
export interface Unread {
  /** Of transcripts, or of commits. */
  count: number;
  /** A search can wait for it. */
  isLittle: boolean;
  /** Each is one transaction, so that a reader that is killed loses little. */
  batches: ((cleaner: Cleaner) => void)[];
}

export const NOTHING_UNREAD: Unread = { count: 0, isLittle: true, batches: [] };
