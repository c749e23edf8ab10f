// Judges a tool call that any program describes, by the built-in guards, the policy and the project's rules.
import * as v from "valibot";
import { EXIT } from "../../core/base/failure.ts";
import { describeIssues, listOf, tableOf } from "../../core/base/issues.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, ToolAction } from "../../core/operation/events.ts";
import { reviewOf, subjectOf, verdictFor } from "../guard/before-tool.ts";
import { hitsOn } from "../guard/judge.ts";
import type { Ruling } from "../guard/rule.ts";
import { loadRules } from "./rulebook.ts";
import { noteCall } from "./trail.ts";

export const POLICY_EXITS = { allow: EXIT.done, deny: EXIT.failed, unobserved: EXIT.unobserved, ask: EXIT.needsPerson };

export interface PolicyVerdict {
  decision: keyof typeof POLICY_EXITS;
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

type Call = EventOf<"before-tool">;

function callsIn({ cwd, tool }: v.InferOutput<typeof OutsideCallSchema>, root: string): Call[] {
  const { name, command, paths, urls, content } = tool;
  const writes = content !== undefined || /write|edit|patch|replace|create|delete|remove/i.test(name);
  const actions: ToolAction[] = [
    ...(command === undefined ? [] : [{ kind: "shell", command } as const]),
    ...paths.map((path): ToolAction => (writes ? { kind: "write", path, change: content } : { kind: "read", path })),
    ...urls.map((url): ToolAction => ({ kind: "fetch", url })),
  ];
  const call = {
    kind: "before-tool",
    tool: name,
    callId: undefined,
    cwd: cwd ?? root,
    scratchDirs: [],
    isRutterTool: false,
    turn: "",
  } satisfies Partial<Call>;
  return (actions.length > 0 ? actions : [undefined]).map((action) => ({ ...call, action }));
}

/** The calls are the parts of one step, which `input` tells from others. */
export async function policyVerdict(calls: Call[], input: unknown, context: Context): Promise<PolicyVerdict> {
  const { lookout, book } = await loadRules(context.project);
  if ((lookout.steps ?? lookout.repeats) !== undefined)
    noteCall(context.project, context.actor, calls[0]?.tool ?? "", input);
  const rulings: Ruling[] = [];
  const reasons: string[] = [];
  let isBlind = false;
  for (const call of calls) {
    const subject = subjectOf(call.action, call, context);
    const [hits, review] = [hitsOn(subject), await reviewOf(call, subject, context)];
    const verdict = await verdictFor(subject, hits, review);
    isBlind ||= [...hits, ...(review?.breaches ?? [])].some(({ unchecked }) => unchecked);
    rulings.push(...verdict.rulings);
    reasons.push(verdict.reason, verdict.note);
  }
  const has = (level: string): boolean => rulings.some((ruling) => ruling.level === level);
  const [problem] = book().problems;
  const gap =
    problem ??
    (book().guardrails.length === 0 && !has("ask")
      ? "There is no policy or rule to judge it by. Add [policy] to .rutter/config.toml."
      : undefined);
  const decision = has("deny") ? "deny" : gap || isBlind ? "unobserved" : has("ask") ? "ask" : "allow";
  const reason = [...new Set([...reasons, decision === "unobserved" && gap])].filter(Boolean).join("\n");
  return { decision, rules: [...new Set(rulings.map(({ rule }) => rule))], reason };
}

export async function outsideVerdict(raw: unknown, context: Context): Promise<PolicyVerdict> {
  const { issues, output } = v.safeParse(OutsideCallSchema, raw);
  if (issues)
    return { decision: "unobserved", rules: [], reason: `The event cannot be judged: ${describeIssues(issues)}.` };
  const event = output as v.InferOutput<typeof OutsideCallSchema>;
  const actor = `outside:${(event.run_id ?? crypto.randomUUID()).replaceAll(":", "_")}`;
  return policyVerdict(callsIn(event, context.project.root), event.tool, {
    ...context,
    actor,
    agent: event.agent_type,
  });
}

/** Why the guard would stop a command that Rutter is about to run for someone, if it would. */
export async function hazardIn(command: string, context: Context): Promise<string | undefined> {
  const [call] = callsIn({ tool: { name: "", command, paths: [], urls: [] } }, context.project.root) as [Call];
  const subject = subjectOf(call.action, call, context);
  return (await verdictFor(subject, hitsOn(subject), await reviewOf(call, subject, context))).reason || undefined;
}
