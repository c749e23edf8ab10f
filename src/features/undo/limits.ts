export interface Limits {
  /** With 0, nothing is kept. */
  keep_days: number;
  /** Of the whole store. One worktree's files as they are now may take half. */
  megabytes: number;
  file_megabytes: number;
}

export const DEFAULT_LIMITS: Limits = { keep_days: 7, megabytes: 2048, file_megabytes: 100 };

export const MEGABYTE = 1024 * 1024;

/** Of the files and folders in one folder that git does not track. */
export const FILE_LIMIT = 10_000;
