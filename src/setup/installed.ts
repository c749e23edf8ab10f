import { flagValue } from "../base/role-flags.ts";
import type { Installed } from "../harness/harness.ts";
import { type ComponentName, componentsIn } from "../registry/components.ts";

/** The settings files are the one record of what is installed. */
export function componentsOf({ hooks, server = [] }: Installed): ComponentName[] {
  const commands = [...hooks.map(({ command }) => command), server];
  return componentsIn(commands.map((command) => flagValue(command, "components")).join(","));
}
