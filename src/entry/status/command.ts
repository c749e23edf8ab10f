import * as v from "valibot";
import { defineOperation } from "../../core/operation/operation.ts";
import { screenOf } from "./screen.ts";

export const status = defineOperation({
  name: "status",
  summary:
    "Show on one screen what Rutter did this week, what needs you, and how each component stands. It changes nothing.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async (_, context) => (await import("./gather.ts")).gather({ ...context, isLooking: true }),
  render: screenOf,
});
