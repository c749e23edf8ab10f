import { basename } from "node:path";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Need, Overview } from "../../core/operation/overview.ts";
import { checkedOutBranch } from "../../core/project/head.ts";
import { explain } from "../../core/store/explain.ts";
import { loadFeatures } from "../registry/components.ts";
import { setupOverview } from "./setup.ts";

type Source = Pick<Feature, "name" | "overview">;

/** The lines that belong to no feature. They follow the features' own. */
const OTHER_SOURCES: Source[] = [{ name: "setup", overview: setupOverview }];

export interface Part extends Omit<Overview, "needs"> {
  name: string;
  /** Why it could not be read. */
  problem?: string;
}

export interface Status {
  project: { name: string; branch: string | null };
  /** The urgent ones first. */
  needs: (Need & { part: string })[];
  parts: Part[];
}

/** One that fails becomes a need, and the others are shown all the same. */
async function partOf({ name, overview }: Source, context: Context): Promise<Part & Pick<Overview, "needs">> {
  try {
    return { name, ...(await overview(context)) };
  } catch (error) {
    const { code, message } = explain(error, context.project.stateDir);
    const need = {
      kind: "unreadable",
      text: `Cannot read ${name}. ${message}`,
      command: code === "store_damaged" ? "rutter doctor --fix" : "rutter doctor",
      isUrgent: true,
    };
    // The setup line reports a broken config, once for all.
    return { name, summary: "Cannot be read.", problem: message, needs: code === "bad_config" ? [] : [need] };
  }
}

export async function gather(context: Context): Promise<Status> {
  const { project } = context;
  const sources = [...(await loadFeatures()), ...OTHER_SOURCES];
  const parts = await Promise.all(sources.map((source) => partOf(source, context)));
  return {
    project: { name: basename(project.mainRoot), branch: checkedOutBranch(project) ?? null },
    needs: parts
      .flatMap(({ name, needs = [] }) => needs.map((need) => ({ part: name, ...need })))
      .sort((a, b) => Number(b.isUrgent ?? false) - Number(a.isUrgent ?? false)),
    parts: parts.map(({ needs: _needs, ...part }) => part),
  };
}
