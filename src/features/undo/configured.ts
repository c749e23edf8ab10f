import { uncheckedSection } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";
import { DEFAULT_LIMITS, type Limits } from "./limits.ts";

/** The store is the same for all worktrees, so the main one's config holds. Few set any, and they load no schema. */
export function limitsOf(project: Project): Limits {
  const main = { ...project, root: project.mainRoot };
  if (Object.keys(uncheckedSection(main, "checkpoints")).length === 0) return DEFAULT_LIMITS;
  return (require("./settings.ts") as typeof import("./settings.ts")).configuredLimits(main);
}
