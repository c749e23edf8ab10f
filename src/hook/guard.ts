// Most tool calls concern no component, and end here, before any feature's own code is loaded.
import { flagValue } from "../base/role-flags.ts";
import { isQuiet } from "../guard/quiet.ts";
import { harnessNamed } from "../harness/index.ts";
import type { Glance } from "../operation/events.ts";
import { readPayload } from "./payload.ts";

function concernsGuards(glance: Glance): boolean {
  const { event, action } = glance;
  if (event === "after-shell" || action?.kind === "delegate") return false;
  return !(event === "before-tool" && action && isQuiet(action, glance));
}

async function concernedAmong(components: string, glance: Glance, dir: string): Promise<string> {
  const isShorthand = components.includes("both") || components.includes("all");
  const names = isShorthand
    ? (await import("../registry/components.ts")).componentsIn(components)
    : components.split(",");
  const concernsMemory =
    names.includes("memory") && (await (await import("../memory/triggers.ts")).concerns(glance, dir));
  return names
    .filter((name) => (name === "memory" ? concernsMemory : name !== "guards" || concernsGuards(glance)))
    .join();
}

export async function main(args: string[]): Promise<void> {
  const payload = await readPayload();
  const harness = harnessNamed(flagValue(args, "harness"));
  const glance = harness?.glance(payload.value);
  let components = flagValue(args, "components") ?? "guards";
  if (glance?.action && components === "guards") {
    if (!concernsGuards(glance)) process.exit(0);
  } else if (glance?.action) {
    components = await concernedAmong(
      components,
      glance,
      flagValue(args, "project") ?? harness?.launchDir() ?? glance.cwd,
    );
    if (!components) process.exit(0);
  }
  await (await import("./main.ts")).answer(args, components, payload);
}
