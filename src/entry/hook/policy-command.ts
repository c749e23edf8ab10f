import * as v from "valibot";
import { EXIT, messageOf, usageFailure } from "../../core/base/failure.ts";
import { readJsonInput } from "../../core/base/json-input.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { outsideVerdict, POLICY_EXITS, type PolicyVerdict, policyVerdict } from "../../features/rules/policy.ts";
import { HARNESSES, harnessNamed } from "../../harness/index.ts";

async function judgeEvent(
  file: string | undefined,
  hook: string | undefined,
  context: Context,
): Promise<PolicyVerdict> {
  const raw = await readJsonInput(file);
  const harness = hook || "hook_event_name" in Object(raw) ? harnessNamed(hook) : undefined;
  if (harness) {
    const read = (await harness.hooks()).read(raw);
    if (read?.event.kind !== "before-tool") throw new Error("it is not from before a tool call");
    return policyVerdict([read.event], harness.glance(raw).input, { ...context, actor: read.actor, agent: read.agent });
  }
  return outsideVerdict(raw, context);
}

export const policyCheck = defineOperation({
  name: "policy_check",
  summary: "Judge a tool call, given as JSON. Exits 0 allow, 1 deny, 2 unobserved, 3 ask.",
  tier: "shell",
  input: v.strictObject({
    file: v.optional(v.string()),
    stdin: switchedOff,
    hook: v.optional(v.picklist(HARNESSES.filter(({ adapter }) => !adapter).map(({ name }) => name))),
    shadow: switchedOff,
  }),
  cli: {
    help: {
      file: "The event's file",
      stdin: "Read it from standard input, which is the default",
      hook: "It is this agent's own hook payload",
      shadow: "Give the decision, and exit 0 whatever it is",
    },
  },
  ignoresConfig: true,
  async run({ file, stdin, hook, shadow }, context) {
    if (file && stdin) throw usageFailure("Give only one of --file and --stdin.");
    const verdict = await judgeEvent(file, hook, context).catch(
      (error): PolicyVerdict => ({
        decision: "unobserved",
        rules: [],
        reason: `The event cannot be read: ${messageOf(error).slice(0, 300).replace(/\.$/, "")}.`,
      }),
    );
    return { ...verdict, shadow };
  },
  render: ({ decision, reason, shadow }) =>
    [decision.toUpperCase() + (shadow ? " (shadow)" : ""), reason].filter(Boolean).join("\n"),
  exitCode: ({ decision, shadow }) => (shadow ? EXIT.done : POLICY_EXITS[decision]),
});
