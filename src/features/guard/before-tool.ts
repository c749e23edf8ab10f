import type { Context } from "../../core/operation/context.ts";
import { effectsOf, surroundingsOf } from "../../core/operation/effects.ts";
import type { EventOf, Outcome, ToolAction, ToolPlace } from "../../core/operation/events.ts";
import { noEffects } from "../../core/shell/effects.ts";
import type { CallReview } from "../rules/before-call.ts";
import { loadRules, rulebookOf } from "../rules/rulebook.ts";
import { type Hit, hitsOn } from "./judge.ts";
import type { Subject } from "./rule.ts";
import type { Verdict } from "./verdict.ts";
import { worktreeFor } from "./worktree.ts";

export function subjectOf(action: ToolAction | undefined, place: ToolPlace, context: Context): Subject {
  const surroundings = surroundingsOf(place, context.project);
  return {
    ...(action ? effectsOf(action, surroundings) : noEffects()),
    command: action?.kind === "shell" ? action.command : "",
    surroundings,
    project: context.project,
    isAgentsOwn: (path) => (require("./after-edit.ts") as typeof import("./after-edit.ts")).wasCreatedBy(context, path),
  };
}

/** What is written into a secrets file is secret, whatever it looks like, and whether or not that rule is on. */
function loggable({ action, tool }: EventOf<"before-tool">, hits: Hit[]): string {
  const secret = hits.find(({ rule }) => rule.name === "write-secrets");
  if (secret) return `(text withheld) ${secret.what}`;
  if (!action || action.kind === "delegate") return tool;
  if (action.kind === "shell") return action.command;
  return `${action.kind} ${"path" in action ? action.path : "url" in action ? action.url : action.why}`;
}

/** Undefined where the project has no rules of its own, and none of their code is loaded. */
export async function reviewOf(
  event: EventOf<"before-tool">,
  subject: Subject,
  context: Context,
): Promise<CallReview | undefined> {
  const project = await worktreeFor(subject);
  if (!(await loadRules(project)).lookout.hasRules) return undefined;
  return (await import("../rules/before-call.ts")).CallReview.of(event, subject, { ...context, project });
}

export async function verdictFor(subject: Subject, hits: Hit[], review: CallReview | undefined): Promise<Verdict> {
  const { levels } = await rulebookOf(subject.project);
  return (await import("./verdict.ts")).verdictOn(subject, hits, review?.breaches ?? [], levels);
}

/** Nearly every call breaks no rule, and ends before the log or node:fs is loaded. */
export async function beforeTool(event: EventOf<"before-tool">, context: Context): Promise<Outcome | undefined> {
  const subject = subjectOf(event.action, event, context);
  const hits = hitsOn(subject);
  const logFailure = async (error: unknown): Promise<undefined> =>
    void (await import("../../core/project/log.ts")).logFailure(context.project, "hook before-tool", error);
  try {
    const review = await reviewOf(event, subject, context);
    const verdict =
      hits.length + (review?.breaches.length ?? 0) > 0 ? await verdictFor(subject, hits, review) : undefined;
    if (verdict && verdict.decision !== "pass" && !context.isTrial)
      (await import("./log.ts")).record(context, loggable(event, hits), verdict);
    const { decision = "pass", reason = "", note } = verdict?.shadow ? {} : (verdict ?? {});
    await review?.follow(decision === "deny").catch(logFailure);
    if (decision === "deny") return { stop: { decision, reason } };
    if (decision === "ask") return { stop: { decision, reason }, context: note };
    const notes = await review?.notes().catch(logFailure);
    return { notice: notes?.notice, context: [note, notes?.context].filter(Boolean).join("\n") || undefined };
  } catch (error) {
    await logFailure(error);
    // Something was found, so a fault in weighing it must not let the call through.
    const reason = "Rutter's guard found a hazard but failed to weigh it. Run `rutter doctor`.";
    return hits.length > 0 ? { stop: { decision: "ask", reason } } : undefined;
  }
}
