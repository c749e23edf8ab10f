import type { State } from "./checks/standing.ts";
import type { Status } from "./claims/recorded.ts";
import type { FileState } from "./report/xray.ts";

export const FILE_MEANINGS: Record<FileState, string> = {
  failed: "a check that reads it fails",
  dark: "there is too little evidence to say whether the file works",
  stale: "a check that reads it has not run since its inputs changed",
  verified: "the checks that read it passed on the files as they are now",
};

export const CHECK_MEANINGS: Record<State | "flaky", string> = {
  passed: "it ran to the end, and found nothing wrong",
  failed: "it ran, and reported a failure",
  stale: "files have changed since the check ran",
  unobserved: "no run shows whether the check passes",
  flaky: "it both passed and failed on the very same files",
};

export const CLAIM_MEANINGS: Record<Status, string> = {
  locked: "it has been stated, and not judged yet",
  validated: "its checks failed before the change and pass now, and the change kept to its scope",
  contradicted: "a check that it promised would pass fails",
  unsettled: "one of its checks is stale or unobserved",
  weakened: "the tests were weakened after it was stated, or only tests changed",
  never_failed: "its check passes but was never seen to fail, so it shows nothing about the change",
  scope_drift: "a file changed outside its scope",
};
