import { type Glance, mayRunRutter } from "../../core/operation/events.ts";
import { isQuiet } from "../../features/guard/quiet.ts";
import { concernsRules } from "../../features/rules/lookout.ts";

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
    if (name === "memory" && !(await (await import("../../features/memory/triggers.ts")).concerns(glance, dir)))
      continue;
    if (name === "evidence" && !(await (await import("../../features/evidence/lookout.ts")).concerns(glance, dir)))
      continue;
    if (name === "tasks" && !(await (await import("../../features/tasks/lookout.ts")).concerns(glance, dir))) continue;
    concerned.push(name);
  }
  return concerned.join();
}

/** The components that need an event. Undefined when it can end here. */
export async function concernedBy(components: string, glance: Glance, dir: string): Promise<string | undefined> {
  if (!glance.tool) return components;
  const concerned = await concernedAmong(components, glance, dir);
  // Who calls Rutter itself is noted whoever is concerned.
  return concerned || glance.isRutterTool || mayRunRutter(glance.action) ? concerned : undefined;
}
