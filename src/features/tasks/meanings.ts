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

/** Where a place in the queue says the same as its task's state, it has that name. */
export const ITEM_MEANINGS = {
  queued: "it waits for someone to run the queue",
  integrating: TASK_MEANINGS.integrating,
  verified: "it passed the checks, and can be merged",
  integrated: TASK_MEANINGS.integrated,
  "sent back": TASK_MEANINGS["sent back"],
  unobserved: "the checks gave no result for it, so it was neither merged nor blamed",
  "taken out": "it was taken out of the queue",
};
