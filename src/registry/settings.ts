import * as v from "valibot";
import { Failure } from "../base/failure.ts";
import { wholeNumber } from "../base/issues.ts";
import { Config, type Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TrustItem } from "../project/trust.ts";
import { EMBEDDING_SECTION } from "../retrieval/model-settings.ts";
import { loadFeatures } from "./components.ts";

export const SERVICE_SECTION: Section<{ idle_timeout: number }> = {
  name: "service",
  schema: v.strictObject({ idle_timeout: v.optional(wholeNumber(1, 86_400), 1800) }),
};

export interface ProjectReview {
  /** A broken config. Commands and tools stop at it; hooks go on without the broken part. */
  errors: string[];
  /** What is ignored, and why. */
  warnings: string[];
  untrusted: TrustItem[];
}

export async function reviewProject(project: Project): Promise<ProjectReview> {
  const features = await loadFeatures();
  const sections = [EMBEDDING_SECTION, SERVICE_SECTION, ...features.flatMap((feature) => feature.sections)];
  const config = new Config(project).review(sections);
  const files = features.flatMap((feature) => feature.review?.(project) ?? []);
  const untrusted = [config, ...files].flatMap((review) => review.untrusted);
  const warnings = [
    ...files.flatMap((review) => review.problems),
    ...untrusted.map(({ name }) => `${name} is ignored until you review it and run \`rutter trust\`.`),
  ];
  return { errors: config.problems, warnings, untrusted };
}

/** Returns the warnings. */
export async function requireSoundConfig(project: Project): Promise<string[]> {
  const { errors, warnings } = await reviewProject(project);
  if (errors.length > 0) throw new Failure("bad_config", `${errors.join("\n")}\nCorrect the config, then try again.`);
  return warnings;
}
