import * as v from "valibot";
import { defineOperation } from "../../../core/operation/operation.ts";
import { switchedOff } from "../../../core/operation/schemas.ts";
import { foundLines, learningLines } from "./wording.ts";

export const learnCommand = defineOperation({
  name: "memory_learn",
  summary:
    "Learn from this project's past sessions, commits, decision records and Claude Code's notes. Safe to repeat.",
  tier: "shell",
  input: v.strictObject({ print_only: switchedOff, decline: switchedOff }),
  cli: {
    help: { print_only: "Show what there is, and keep none of it", decline: "Keep none of it, and stop offering" },
  },
  async run({ print_only, decline }, context) {
    if (decline && !print_only) (await import("./answer.ts")).noteAnswered(context.project);
    return (await import("./learn.ts")).learn(context, !print_only && !decline);
  },
  render: (result) =>
    (result.learned ? learningLines(result) : [...foundLines(result.found), "Nothing was learned."]).join("\n"),
  fellShort: ({ learned }) => Boolean(learned?.skipped.length),
});
