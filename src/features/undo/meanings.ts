import type { Entry } from "./entries.ts";

export const ENTRY_MEANINGS: Record<Entry["kind"] | "done", string> = {
  loss: "uncommitted work was removed or replaced, and this is how it was before",
  undone: "a rule forbids what a command wrote, so the file was put back, and this is the refused write",
  edit: "this is an earlier version of work that was only edited, moved, stashed or committed",
  restore: "this is what a restore replaced, so that the restore can be taken back",
  done: "it has been restored",
};
