// Most tool calls concern no component, and end here, before any feature's own code is loaded.
import { flagValue } from "../base/role-flags.ts";
import { isQuiet } from "../guard/quiet.ts";
import { harnessNamed } from "../harness/index.ts";
import type { Glance } from "../operation/events.ts";
import { readPayload } from "./payload.ts";

function concernsGuards({ event, action, ...place }: Glance): boolean {
  if (event === "after-shell" || action?.kind === "delegate") return false;
  return !(event === "before-tool" && action && isQuiet(action, place));
}

export async function main(args: string[]): Promise<void> {
  const payload = await readPayload();
  const harness = harnessNamed(flagValue(args, "harness"));
  const glance = harness?.glance(payload.value);
  let components = flagValue(args, "components") ?? "guards";
  if (glance?.action && glance.event !== "shell-failed") {
    const names = components === "both" || components === "all" ? ["memory", "guards"] : components.split(",");
    const dir = flagValue(args, "project") ?? harness?.launchDir() ?? glance.cwd;
    const concernsMemory =
      names.includes("memory") && (await (await import("../memory/triggers.ts")).concerns(glance, dir));
    components = names
      .filter((name) => (name === "memory" ? concernsMemory : name !== "guards" || concernsGuards(glance)))
      .join();
    if (!components) process.exit(0);
  }
  await (await import("./main.ts")).answer(args, components, payload);
}
