export const MEMORY_MEANINGS = {
  live: "agents can be shown it",
  retired: "agents are no longer shown it, but its history is kept",
  superseded: "another memory has replaced it",
  stale: "the files that it is about have changed",
  pinned: "it opens every session, as far as there is room",
  shared: "it is in a file under .rutter/memories/, for the team",
  personal: "it is yours alone, and applies in all your projects",
  decision: "it records a choice with its rationale, and sessions open with the newest decisions",
  observed: "Rutter drew it from commands that failed, keeps its counts current, and retires it when the command works",
};
