// Which checks a command is about to run.

import { realPath } from "../../core/base/real-path.ts";
import type { Facts } from "../../core/call/facts.ts";
import { withoutEcho } from "../../core/shell/echoed-status.ts";
import { mayBeACheck, readCommand } from "./checks/reading.ts";
import type { Started } from "./observed-runs.ts";

export async function startedRuns(whole: string, isNamed: boolean, facts: Facts): Promise<Started | undefined> {
  const { command } = withoutEcho(whole);
  const cwd = realPath(facts.surroundings().cwd);
  const here = facts.here().project;
  // A check is known by its words as they are written, whatever its variables hold.
  const isPlain = cwd === facts.surroundings().cwd && !whole.includes("$");
  const reading = readCommand(command, cwd, here.root, isPlain ? facts.effects() : undefined);
  if (reading.callsRutter || !(isNamed || mayBeACheck(reading))) return undefined;
  return (await import("./observed-runs.ts")).beforeRun(command, reading, cwd, facts);
}
