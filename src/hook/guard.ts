// Most tool calls concern no component, and end here, before any feature's own code is loaded.
import { flagValue } from "../base/role-flags.ts";
import { isQuiet } from "../guard/quiet.ts";
import { concernsRules } from "../guard/rules/lookout.ts";
import { harnessNamed } from "../harness/index.ts";
import { type Glance, mayRunRutter } from "../operation/events.ts";
import { readPayload } from "./payload.ts";

async function concernsGuards(glance: Glance, dir: string): Promise<boolean> {
  const { event, action } = glance;
  if (event === "after-edit" || (await concernsRules(glance, dir))) return true;
  return event === "before-tool" && action !== undefined && action.kind !== "delegate" && !isQuiet(action, glance);
}

async function concernedAmong(components: string, glance: Glance, dir: string): Promise<string> {
  const isShorthand = components.includes("both") || components.includes("all");
  const names = isShorthand
    ? (await import("../registry/components.ts")).componentsIn(components)
    : components.split(",");
  const concerned: string[] = [];
  for (const name of names) {
    if (name === "guards" && !(await concernsGuards(glance, dir))) continue;
    if (name === "memory" && !(await (await import("../memory/triggers.ts")).concerns(glance, dir))) continue;
    if (name === "evidence" && !(await (await import("../evidence/lookout.ts")).concerns(glance, dir))) continue;
    if (name === "tasks" && !(await (await import("../tasks/lookout.ts")).concerns(glance, dir))) continue;
    concerned.push(name);
  }
  return concerned.join();
}

export async function main(args: string[]): Promise<void> {
  // Compiling a loop that runs a few hundred times costs more than it saves.
  Bun.unsafe.setJITPolicy(10);
  const payload = await readPayload();
  const harness = harnessNamed(flagValue(args, "harness"));
  const glance = harness?.glance(payload.value);
  let components = flagValue(args, "components") ?? "guards";
  if (glance?.tool) {
    components = await concernedAmong(
      components,
      glance,
      flagValue(args, "project") ?? harness?.launchDir() ?? glance.cwd,
    );
    // Who calls Rutter itself is noted whoever is concerned.
    if (!components && !glance.isRutterTool && !mayRunRutter(glance.action)) process.exit(0);
  }
  await (await import("./main.ts")).answer(args, components, payload);
}
