// An event's line in the journal.

import type { Facts } from "../call/facts.ts";
import { callIdIn, isNamed } from "../call/open-calls.ts";
import type { NamedDecision, Verdict } from "../decision/verdict.ts";
import type { Context } from "../operation/context.ts";
import { ensureState, hasState } from "../project/state.ts";
import { openMarks } from "../store/marks.ts";
import type { Edit, Line, NewLine } from "./journal.ts";
import { type Journal, journalOf } from "./journal.ts";

const EDIT_LIMIT = 2000;

function byFeature(decisions: NamedDecision[], part: "note" | "text"): Line["notes"] | undefined {
  let all: Line["notes"] | undefined;
  for (const { by, [part]: own } of decisions) if (own) all = { ...all, [by]: { ...all?.[by], ...own } };
  return all;
}

/** False if the event is there already. */
export async function addToJournal(
  decisions: NamedDecision[],
  { rulings, stop }: Verdict,
  facts: Facts,
): Promise<boolean> {
  const { event, context } = facts;
  const [notes, texts, ended] = [byFeature(decisions, "note"), byFeature(decisions, "text"), await facts.endedCalls()];
  const { project, actor, agent } =
    event.kind === "before-tool" ? facts.atWork() : (event.kind !== "turn-end" && ended[0]?.context) || facts.here();
  const isRemarkable = rulings.length > 0 || notes !== undefined;
  const isAlwaysKept = event.kind === "before-tool" || event.kind === "turn-end" || event.kind === "subagent-end";
  if (!isRemarkable && !texts && ended.length === 0 && !isAlwaysKept) return true;
  if (!hasState(project) && !(isRemarkable && project.commonDir)) return true;

  const edits: Edit[] = [];
  for (const call of ended.filter(({ isSure, root }) => isSure && root === project.root))
    for (const change of (await call.edits().catch(() => [])).slice(0, EDIT_LIMIT))
      if (!call.isEarlier(change) && (!call.changesOnlyNamed || isNamed(call, change.path)))
        edits.push({ path: change.path, origin: change.origin });
  const withheld = decisions.find((decision) => decision.withheld)?.withheld;
  const own =
    (texts || rulings.length > 0) &&
    ("call" in event
      ? (await import("./call-text.ts")).callText(event.call, rulings.length > 0, withheld)
      : { summary: "" });
  const line: NewLine = {
    kind: event.kind,
    actor,
    agent,
    root: project.root,
    ...("call" in event && {
      call: callIdIn(facts.callKey()),
      tools: event.call.tools.map((tool) => tool.slice(0, 200)),
    }),
    verdict: stop?.decision,
    rulings: rulings.map(({ line: _, reason: __, ...ruling }) => ruling),
    edits,
    notes,
  };
  const reason = rulings.find((ruling) => ruling.reason)?.reason;
  const text = own ? { ...own, reason, cwd: event.cwd, notes: texts } : undefined;
  return writableJournal(context).add(facts.key, line, text);
}

export function writableJournal(context: Pick<Context, "project" | "resources">): Journal {
  if (!hasState(context.project)) {
    ensureState(context.project);
    // With no state it was opened in memory.
    context.resources.use(openMarks).close();
  }
  return journalOf(context);
}
