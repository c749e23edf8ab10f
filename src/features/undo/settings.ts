import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { Config, type Section } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";
import { DEFAULT_LIMITS, type Limits } from "./limits.ts";

export const CHECKPOINTS_SECTION: Section<Limits> = {
  name: "checkpoints",
  schema: v.strictObject({
    keep_days: v.optional(wholeNumber(0, 365), DEFAULT_LIMITS.keep_days),
    megabytes: v.optional(wholeNumber(1, 1_000_000), DEFAULT_LIMITS.megabytes),
    file_megabytes: v.optional(wholeNumber(1, 2000), DEFAULT_LIMITS.file_megabytes),
  }),
  // Less could lose work, and more could fill the user's disk.
  needsTrust: (withIt, withoutIt) => !Bun.deepEquals(withIt, withoutIt),
};

export const configuredLimits = (project: Project): Limits => new Config(project).read(CHECKPOINTS_SECTION);
