import type { Item } from "./queue/items.ts";
import type { Task } from "./store.ts";
import type { Trouble } from "./trouble.ts";

export const TASK_MEANINGS: Record<Task["state"] | Trouble, string> = {
  pending: "nobody holds it, and it can be claimed once all that it waits for is integrated",
  active: "an agent holds it, and nobody else may change the files in its scope",
  completed: "its work is done, and has not been merged yet",
  integrating: "the queue has taken it, to check it together with its base and merge it",
  integrated: "its work has been merged into its base",
  cancelled: "it was given up",
  "sent back": "its work could not be merged, and must be mended",
  "lease ran out": "its agent stopped renewing the claim, and the work is unfinished",
  stranded: "it waits for a cancelled task, so it cannot be claimed until its dependencies are changed",
};

export const ITEM_MEANINGS: Record<Item["state"], string> = {
  queued: "it waits for someone to run the queue",
  active: "it is being checked together with its base",
  verified: "it passed the checks, and can be merged",
  passed: "it has been merged into its base",
  failed: "it had a conflict or failed a check, and went back to its owner",
  unobserved: "the checks gave no result for it, so it was neither merged nor blamed",
  cancelled: "it was taken out of the queue",
};
