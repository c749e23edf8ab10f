import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import type { Section } from "../../core/project/config.ts";

export const MEMORY_SECTION: Section<{ push_limit: number }> = {
  name: "memory",
  schema: v.strictObject({ push_limit: v.optional(wholeNumber(0, 5), 5) }),
};
