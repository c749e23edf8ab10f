import { processLines } from "./processes.ts";
import { until } from "./sandbox.ts";

/** A shell command that waits for a child which outlasts any test, and a wait for the end of that child. */
export function lingerer() {
  const mark = crypto.randomUUID();
  const isAlive = () => processLines().some((line) => line.includes(mark));
  return {
    command: `sh -c 'sleep 600; :' ${mark} & wait`,
    ended: () => until(() => !isAlive(), "the command's child has ended"),
  };
}
