export interface Watcher {
  /** Call before reading the folder. Throws where it cannot be watched. */
  add(folder: string): void;
  /**
   * The entries that have changed since the last call, up to this very moment. `lost` means that some are not known,
   * and `late` that they could not be waited for this time.
   */
  changes(patienceMs: number): Promise<Set<string> | "lost" | "late">;
  close(): void;
}

/** More than this is quicker to ask git about. */
export const PENDING_LIMIT = 50_000;

/** Leaves part of the usual allowance to editors. A folder that several watchers add takes up one watch. */
export const FOLDER_LIMIT = 30_000;

/** What decides which files git sees, and how it reads them. */
export const GIT_SETTINGS = /(?:^|\/)\.git(?:ignore|attributes|modules)?$/;
