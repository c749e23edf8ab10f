export interface FileChange {
  /** From the worktree's root. */
  path: string;
  existed: boolean;
  exists: boolean;
  /** The path that its content was moved from. */
  from?: string;
  /** Before a call, only the path may be known, or only the text that is added but not where. */
  known?: "path" | "roughly";
  /** With LF line ends. Undefined for no file, or one that is not text. Each throws when it cannot tell. */
  before(): string | undefined;
  after(): string | undefined;
}
