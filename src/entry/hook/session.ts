// What is done as a session starts and ends, whichever components are on.

import type { Facts } from "../../core/call/facts.ts";
import type { Decider, Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame } from "../../core/operation/frame.ts";
import { isAmong } from "../../core/shell/table.ts";
import { explain } from "../../core/store/explain.ts";
import { lossWarnings } from "../../core/store/losses.ts";
import { startUpkeep } from "../../core/store/start-upkeep.ts";
import type { ComponentName } from "../registry/components.ts";
import { loadFeatures } from "../registry/components.ts";

/** The one moment at which a hook tells the person what is broken or ignored. */
async function startNotice(context: Context, components: ComponentName[]): Promise<Decision | undefined> {
  const { errors, warnings } = await (await import("../registry/settings.ts")).reviewProject(context);
  for (const feature of await loadFeatures(components)) {
    try {
      feature.index?.(context);
    } catch (error) {
      errors.unshift(explain(error, context.project.stateDir).message);
    }
  }
  const losses = lossWarnings(context.project);
  const lines = [...losses, ...errors, ...warnings].slice(0, 5);
  // Not every harness shows a notice.
  const told = losses.length > 0 ? frame("loss", `Tell the user: ${losses.join(" ")}`) : undefined;
  return lines.length > 0 ? { notice: `Rutter: ${lines.join(" ")}`, context: told } : undefined;
}

export async function sessionDecider(
  components: ComponentName[],
  isUsers: boolean,
  { event, context }: Facts,
): Promise<Decider> {
  const { project } = context;
  // Under an install for all of a user's projects, a repository gets its stores before any feature looks for them.
  if (isUsers && event.kind === "session-start" && project.commonDir)
    await (await import("../setup/init.ts")).createStores(context, components).catch(() => {});
  return {
    name: "session",
    decide: async ({ kind }) => [
      kind === "session-start" ? await startNotice(context, components) : undefined,
      isAmong(kind, "session-start turn-end session-end")
        ? { record: () => startUpkeep(project, kind === "session-end" ? undefined : "session") }
        : undefined,
    ],
  };
}
