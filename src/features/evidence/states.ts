/** For the states whose names do not explain themselves. Whatever prints one gives this too. */
export const STATE_MEANINGS = {
  stale: "files have changed since the check ran",
  unobserved: "no run shows whether the check passes",
  dark: "no check has been seen to run on the file",
};
