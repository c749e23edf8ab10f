// Answers a harness that has an adapter: its payload becomes the common form, and the answer its own.
import { startOf } from "../../core/base/words.ts";
import { waitingForOutput } from "../../core/operation/after-output.ts";
import type { Glance, Outcome } from "../../core/operation/events.ts";
import { combined } from "../../core/operation/outcomes.ts";
import { findProject } from "../../core/project/project.ts";
import type { Adapter, Fields, Reply } from "../../harness/adapted/adapter.ts";
import type { Harness } from "../../harness/harness.ts";
import { concernedBy } from "./concerns.ts";
import { hasHeldBack, holdBack, takeHeldBack } from "./held-back.ts";
import type { Payload } from "./payload.ts";

function outcomeIn(output: string): Outcome {
  const { systemMessage, reason, hookSpecificOutput: own = {} } = JSON.parse(output || "{}");
  const why = reason ?? own.permissionDecisionReason;
  return {
    context: own.additionalContext,
    notice: systemMessage,
    stop: why && { decision: own.permissionDecision ?? "deny", reason: why },
  };
}

/** Whole frames where it can, and what is left over. */
function fitted(text: string, room: number): [shown: string, rest: string] {
  if (text.length <= room) return [text, ""];
  const cut = text.lastIndexOf("\n<rutter-", room);
  if (cut > 0 || room === 0) return [text.slice(0, Math.max(cut, 0)), text.slice(cut + 1)];
  const [, tag] = /^<(rutter-[\w-]+)>/.exec(text) ?? [];
  const [close, open] = tag ? [`\n</${tag}>`, `<${tag}>\n`] : ["", ""];
  const most = startOf(text, room - close.length);
  const shown = most.lastIndexOf("\n") > room / 2 ? most.slice(0, most.lastIndexOf("\n")) : most;
  return [shown + close, open + text.slice(shown.length).trimStart()];
}

async function replyTo(
  raw: Fields,
  harness: Harness,
  adapter: Adapter,
  components: string,
  given: string | undefined,
): Promise<[Reply, kept: string]> {
  const payloads = adapter.toCommon(raw).map((payload) => ({ ...payload, rutter_harness: harness.name }));
  const glances = payloads.map(harness.glance);
  const [first] = glances;
  if (!first) return [{}, ""];
  const dir = given ?? first.cwd;
  const outcomes: Outcome[] = [];
  for (const [at, value] of payloads.entries()) {
    const concerned = await concernedBy(components, glances[at] as Glance, dir);
    if (concerned === undefined) continue;
    const payload = { value, bytes: JSON.stringify(value).length };
    outcomes.push(outcomeIn(await (await import("./output.ts")).outputFor(harness, concerned, dir, payload)));
  }
  const { event = "after-edit", actor } = first;
  const project = await findProject(dir);
  let { context = "", notice, stop } = combined(outcomes);
  if (stop?.decision === "ask")
    stop = (await import("../../features/guard/approvals.ts")).inPlaceOfAsking(project, glances, stop.reason);
  const room = adapter.roomAt(event);
  const earlier = room > 0 && hasHeldBack(project, actor) ? takeHeldBack(project, actor) : "";
  const [shown, rest] = fitted([context, earlier].filter(Boolean).join("\n"), room);
  if (rest) holdBack(project, actor, rest);
  return [adapter.write(event, { context: shown || undefined, notice, stop }, raw), context];
}

export async function answerAdapted(
  harness: Harness,
  components: string,
  dir: string | undefined,
  { value, error }: Payload,
): Promise<void> {
  let exitCode = 0;
  try {
    const adapter = await harness.adapter?.();
    if (error || !adapter) throw error;
    const [{ stdout, refusal }, kept] = await replyTo(Object(value), harness, adapter, components, dir);
    if (stdout) await Bun.write(Bun.stdout, `${stdout}\n`);
    if (refusal) {
      exitCode = 2;
      await Bun.write(Bun.stderr, `${refusal}\n`);
    }
    for (const step of waitingForOutput) step(JSON.stringify(kept));
  } catch (failure) {
    await (await import("./output.ts")).logInputFailure(dir, failure);
  }
  process.exit(exitCode);
}
