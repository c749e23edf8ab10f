// Each restore leaves an entry of its own, which can be restored in its turn to take it back.

const CAUSE = "replaced by restoring ";

export interface Restore {
  id: string;
  /** The entry that it brought back. */
  of: string;
}

export const causeOfRestore = (id: string): string => CAUSE + id;

export const isRestore = ({ why }: { why: string }): boolean => why.startsWith(CAUSE);

export const restoresAmong = (entries: { id: string; why: string }[]): Restore[] =>
  entries.filter(isRestore).map(({ id, why }) => ({ id, of: why.slice(CAUSE.length) }));

/** The id of an entry's latest restore, null if that was taken back, or undefined if none is kept. Give the newest first. */
export function restoreOf(id: string, restores: Restore[]): string | null | undefined {
  const at = restores.findIndex(({ of }) => of === id);
  const latest = restores[at];
  return latest && (restoreOf(latest.id, restores.slice(0, at)) ? null : latest.id);
}
