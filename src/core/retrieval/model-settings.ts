import { join, resolve } from "node:path";
import * as v from "valibot";
import { userCacheDir, withHome } from "../base/user-dirs.ts";
import { Config, type Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import { DEFAULT_MODEL, type ModelName, type ModelProfile, PROFILES } from "./profiles.ts";

export const EMBEDDING_SECTION: Section<{ model: ModelName; model_dir?: string }> = {
  name: "embedding",
  schema: v.strictObject({
    model: v.optional(v.picklist(Object.keys(PROFILES) as ModelName[]), DEFAULT_MODEL),
    model_dir: v.optional(v.pipe(v.string(), v.nonEmpty("must name a folder"))),
  }),
  needsTrust: () => true,
};

export interface ModelChoice {
  name: ModelName;
  profile: ModelProfile;
  dir: string;
  /** A folder that the user named is read as it is. The cache is filled and checked by Rutter. */
  isUsers: boolean;
}

/** Worktrees share one index, so the main checkout's config chooses its model. */
export function chosenModel(project: Project): ModelChoice {
  const { model: name, model_dir: named } = new Config({ ...project, root: project.mainRoot }).read(EMBEDDING_SECTION);
  const profile = PROFILES[name];
  const dir = named
    ? resolve(project.mainRoot, withHome(named))
    : join(userCacheDir(), "models", `${name}-${profile.revision.slice(0, 12)}`);
  return { name, profile, dir, isUsers: named !== undefined };
}
