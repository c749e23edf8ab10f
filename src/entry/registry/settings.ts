import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { isTool } from "../../core/operation/operation.ts";
import { Config, type Review, type Section } from "../../core/project/config.ts";
import { configPaths } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";
import type { TrustItem } from "../../core/project/trust.ts";
import { EMBEDDING_SECTION } from "../../core/retrieval/model-settings.ts";
import { IDLE_SECONDS, loadFeatures } from "./components.ts";

export const SERVICE_SECTION: Section<{ enabled: boolean; idle_timeout: number }> = {
  name: "service",
  schema: v.strictObject({
    enabled: v.optional(v.boolean(), true),
    idle_timeout: v.optional(wholeNumber(1, 86_400), IDLE_SECONDS),
  }),
};

export const BACKUP_SECTION: Section<{ keep_days: number }> = {
  name: "backup",
  schema: v.strictObject({ keep_days: v.optional(wholeNumber(0, 365), 7) }),
  // Fewer could lose data, and more could fill the user's disk or copy what they chose not to.
  needsTrust: (withIt, withoutIt) => withIt.keep_days !== withoutIt.keep_days,
};

export interface ProjectReview {
  /** A broken config. Commands and tools stop at it; hooks go on without the broken part. */
  errors: string[];
  /** What is ignored, and why. */
  warnings: string[];
  untrusted: TrustItem[];
}

function mcpSection(features: Feature[]): Section<{ tools: string[] }> {
  const names = features.flatMap(({ operations }) => operations.filter(isTool).map(({ name }) => name));
  const Name = v.picklist([...names, "all"], 'must be "all", or the name of a tool in docs/commands.md');
  return { name: "mcp", schema: v.strictObject({ tools: v.optional(v.array(Name), []) }) };
}

export async function allSections(): Promise<Section[]> {
  const features = await loadFeatures();
  return [
    EMBEDDING_SECTION,
    SERVICE_SECTION,
    BACKUP_SECTION,
    mcpSection(features),
    ...features.flatMap((feature) => feature.sections),
  ];
}

/** Most projects have nothing to review, and then no feature is loaded for that. */
const isConfigured = ({ root }: Project): boolean => [`${root}/.rutter`, ...configPaths(root)].some(statIfThere);

const reviewConfig = async (project: Project): Promise<Review> =>
  new Config(project).review(isConfigured(project) ? await allSections() : []);

export async function reviewProject(
  context: Pick<Context, "project" | "resources" | "isLooking">,
): Promise<ProjectReview> {
  if (!isConfigured(context.project)) return { errors: [], warnings: [], untrusted: [] };
  const config = await reviewConfig(context.project);
  const files = (await Promise.all((await loadFeatures()).map((feature) => feature.review?.(context) ?? []))).flat();
  const untrusted = [config, ...files].flatMap((review) => review.untrusted);
  const warnings = [
    ...files.flatMap((review) => review.problems),
    ...untrusted.map(({ name }) => `${name} is ignored until you review it and run \`rutter trust\`.`),
  ];
  return { errors: config.problems, warnings, untrusted };
}

export function refuseBroken(errors: string[]): void {
  if (errors.length > 0) throw new Failure("bad_config", `${errors.join("\n")}\nCorrect the config, then try again.`);
}

export async function requireSoundConfig(project: Project): Promise<void> {
  refuseBroken((await reviewConfig(project)).problems);
}
