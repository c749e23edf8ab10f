import * as v from "valibot";
import { wholeNumber } from "../../../core/base/issues.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { oneLine } from "../../../core/operation/schemas.ts";
import { renderStructure } from "./render.ts";

export const structure = defineOperation({
  name: "structure",
  summary:
    "A name's definition, uses and calls (as meant `at` path:line), a file's outline, or the way `to` another. " +
    "With no `of`: the code and tests that the diff affects.",
  tier: "read",
  input: v.strictObject({
    of: v.optional(oneLine(1000)),
    to: v.optional(oneLine(1000)),
    at: v.optional(oneLine(1000)),
    base: v.optional(oneLine(500)),
    limit: v.optional(wholeNumber(1, 10_000), 20),
  }),
  cli: {
    positionals: ["of"],
    only: ["base"],
    help: {
      of: "A name, Owner.name or a file",
      to: "Another name or file, to find the calls or imports between the two",
      at: "PATH, PATH:LINE or PATH:LINE:COLUMN, where the name is used or defined",
      base: "For the diff: count from where this branch left that one, not from the last commit",
      limit: "How many of each",
    },
  },
  paged: true,
  run: async (question, context) => (await import("./answer.ts")).answer(question, context),
  render: renderStructure,
});
