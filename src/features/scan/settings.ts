import * as v from "valibot";
import { globsOf } from "../../core/base/globs.ts";
import { listOf, tableOf } from "../../core/base/issues.ts";
import { oneLine } from "../../core/operation/schemas.ts";
import type { Section } from "../../core/project/config.ts";
import type { Excepted } from "./exceptions.ts";

const Exception = tableOf({
  path: v.pipe(listOf(oneLine(1000)), v.minLength(1, "must name at least one"), v.transform(globsOf)),
  rule: v.pipe(
    v.string(),
    v.toLowerCase(),
    v.regex(
      /^(?:secret|dangerous_command|production_impact)\/(?:\w+|\*)$/,
      "must be as the scan prints it, such as secret/password",
    ),
  ),
  reason: oneLine(1000),
});

export const SCAN_SECTION: Section<{ exceptions: Excepted[] }> = {
  name: "scan",
  schema: tableOf({ exceptions: v.optional(v.array(Exception), []) }),
  needsTrust: ({ exceptions }) => exceptions.length > 0,
};
