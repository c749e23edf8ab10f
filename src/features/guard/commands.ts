import * as v from "valibot";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf, holds } from "../../core/base/words.ts";
import { grantApproval, waitingApprovals } from "../../core/decision/approvals.ts";
import { spellingsOf, TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { entriesOf, LOGGED } from "./log.ts";

export const approve = defineOperation({
  name: "guard_approve",
  summary: "Permit one call that was refused for want of a way to ask. It holds once, within the hour.",
  tier: "shell",
  input: v.strictObject({
    id: v.pipe(v.string(), v.toLowerCase(), v.regex(/^[\da-f]{12}$/, "must be the 12 characters in the refusal")),
  }),
  cli: { positionals: ["id"] },
  ignoresConfig: true,
  run({ id }, { project, actor }) {
    if (actor !== TERMINAL_ACTOR)
      throw new Failure("needs_person", "Only a person can approve a call, in their own terminal.", EXIT.needsPerson);
    const call = grantApproval(project, id);
    if (call) return { id, call };
    throw new Failure(
      "not_found",
      `No call ${id} has been refused in this project in the last hour. Have the agent try it again.`,
    );
  },
  render: ({ call }) => `${call}\nApproved, once. Tell the agent to repeat it.`,
});

export const showLog = defineOperation({
  name: "guard_log",
  summary: "List the guard's recent decisions and overrides, newest first.",
  tier: "shell",
  unstored: ["match"],
  input: v.strictObject({
    limit: v.optional(wholeNumber(1, 10_000), 20),
    decision: v.optional(v.picklist(LOGGED)),
    match: v.optional(v.string()),
  }),
  cli: {
    help: {
      limit: "How many",
      decision: "Only these",
      match: "Only those whose call, rule, reason or agent holds this text",
    },
  },
  ignoresConfig: true,
  run({ limit, decision, match }, context) {
    const entries = entriesOf(context).filter(
      (entry) =>
        (decision ?? entry.decision) === entry.decision &&
        holds([entry.call, entry.reason ?? "", ...entry.rules, ...spellingsOf(entry.actor)], match),
    );
    return { entries: entries.slice(0, limit), total: entries.length, waiting: waitingApprovals(context.project) };
  },
  render: ({ entries }) =>
    entries
      .map(
        ({ at, decision, shadow, rules, call, reason }) =>
          `${ageOf(at)}: ${decision}${shadow ? " (shadow)" : ""} by ${rules.join(", ")}${reason ? `. Reason: ${reason}` : ""}\n${call.replace(/^/gm, "    ")}`,
      )
      .join("\n") || "The guard has stopped nothing yet.",
});
