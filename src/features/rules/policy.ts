// Judges a tool call that any program describes, by the built-in guards, the policy and the project's rules.

import * as v from "valibot";
import type { DECISION_EXITS } from "../../core/base/failure.ts";
import { describeIssues, listOf, tableOf } from "../../core/base/issues.ts";
import type { EventOf, ToolAction, ToolCall } from "../../core/call/event.ts";
import { shellEvent } from "../../core/call/event.ts";
import { Facts } from "../../core/call/facts.ts";
import type { Decider } from "../../core/decision/decision.ts";
import { decideAll, explained } from "../../core/decision/verdict.ts";
import type { NewLine } from "../../core/journal/journal.ts";
import { journalOf } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { rulebookOf } from "./rulebook.ts";

export interface PolicyVerdict {
  decision: keyof typeof DECISION_EXITS;
  rules: string[];
  reason: string;
}

const Texts = v.nullish(listOf(v.string()), []);

/** A HyoDo event is one of these. Any decision that it claims is not read. */
const OutsideCallSchema = v.object({
  run_id: v.optional(v.string()),
  agent_type: v.optional(v.string()),
  cwd: v.optional(v.string()),
  tool: tableOf({
    method: v.optional(v.unknown()),
    name: v.pipe(v.string(), v.nonEmpty("must not be blank")),
    args_digest: v.optional(v.unknown()),
    command: v.optional(v.string()),
    paths: Texts,
    urls: v.nullish(
      v.array(
        v.union([
          v.string(),
          v.pipe(
            v.object({ domain: v.string() }),
            v.transform(({ domain }) => domain),
          ),
        ]),
      ),
      [],
    ),
    content: v.optional(v.string()),
  }),
});

function callIn({ tool }: v.InferOutput<typeof OutsideCallSchema>): ToolCall {
  const { name, command, paths, urls, content } = tool;
  const writes = content !== undefined || /write|edit|patch|replace|create|delete|remove/i.test(name);
  const actions: ToolAction[] = [
    ...(command === undefined ? [] : [{ kind: "shell", command } as const]),
    ...paths.map((path): ToolAction => (writes ? { kind: "write", path, change: content } : { kind: "read", path })),
    ...urls.map((url): ToolAction => ({ kind: "fetch", url })),
  ];
  return { tools: [name], actions, input: tool };
}

const verdictFor = (decision: PolicyVerdict["decision"], rules: string[], reason: string): PolicyVerdict => ({
  decision,
  rules,
  reason,
});

/** Nothing is recorded, but that the call counts as a step. */
export async function policyVerdict(
  event: EventOf<"before-tool">,
  context: Context,
  deciders: Decider[],
): Promise<PolicyVerdict> {
  using facts = new Facts(event, context);
  const decisions = await decideAll(deciders, facts);
  const { decision: strictest, rulings, message } = explained(decisions);
  const { project, actor } = facts.atWork();
  const step = decisions.map(({ note }) => Object(note).step).find(Boolean);
  const line: NewLine = { kind: event.kind, actor, root: project.root, notes: { rules: { step } } };
  if (step) bestEffort(project, "journal", () => journalOf(context).add(facts.key, line));

  const { problems, guardrails } = rulebookOf(project);
  const gap =
    problems[0] ??
    (guardrails.length === 0 && strictest !== "ask"
      ? "There is no policy or rule to judge it by. Add [policy] to .rutter/config.toml."
      : undefined);
  const isBlind = gap !== undefined || rulings.some(({ unchecked }) => unchecked);
  const decision = strictest === "deny" ? "deny" : isBlind ? "unobserved" : strictest === "ask" ? "ask" : "allow";
  const reason = [message, decision === "unobserved" && gap].filter(Boolean).join("\n");
  return verdictFor(decision, [...new Set(rulings.map(({ rule }) => rule))], reason);
}

export async function outsideVerdict(raw: unknown, context: Context, deciders: Decider[]): Promise<PolicyVerdict> {
  const { issues, output } = v.safeParse(OutsideCallSchema, raw);
  if (issues) return verdictFor("unobserved", [], `The event cannot be judged: ${describeIssues(issues)}.`);
  const given = output as v.InferOutput<typeof OutsideCallSchema>;
  const actor = `outside:${(given.run_id ?? crypto.randomUUID()).replaceAll(":", "_")}`;
  const source = { actor, agent: given.agent_type, cwd: given.cwd ?? context.project.root };
  return policyVerdict({ ...source, kind: "before-tool", call: callIn(given) }, context, deciders);
}

/** Why the guard would stop a command that Rutter is about to run for someone, if it would. */
export async function hazardIn(command: string, context: Context, deciders: Decider[]): Promise<string | undefined> {
  const { actor, agent, project } = context;
  using facts = new Facts(shellEvent(command, { actor, agent, cwd: project.root }), context);
  const { decision, message } = explained(await decideAll(deciders, facts));
  return decision === "deny" || decision === "ask" ? message : undefined;
}
