// Notices that something was learned the hard way, and asks. It never writes a memory itself.
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../../core/operation/events.ts";
import { frame } from "../../../core/operation/frame.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { redact } from "../../../core/secrets/credentials.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { openMemory } from "../store.ts";
import { isPublished, publishTriggers } from "../trigger-files.ts";
import { commandWords } from "../triggers.ts";
import { noteShown } from "../usage.ts";
import { safely } from "./activity.ts";
import { failedKey, passedKeys } from "./command-key.ts";

export const FAILING = "failing";
const ASKED = "asked";
const REPEATED = 2;
const WATCHED_FOR_MS = 24 * 60 * 60 * 1000;

export interface Failing {
  command: string;
  error: string;
  times: number;
  since: string;
  /** A lesson matched it, so there is nothing new to learn. */
  isKnown: boolean;
}

function publishFailing({ project, resources }: Context): void {
  const recent = resources
    .use(openMarks)
    .list(FAILING)
    .filter(({ at }) => at > Date.now() - WATCHED_FOR_MS);
  publishTriggers(
    project,
    "failing",
    recent.map(({ key }) => commandWords(key)),
  );
}

/** A command's key holds its first arguments, which may be secret. */
const safeKey = (key: string): string => (redact(key) === key ? key : (key.split(" ", 1)[0] as string));

export function noteFailure(command: string, lines: string[], isKnown: boolean, context: Context): void {
  const key = safeKey(failedKey(command) ?? "");
  // A hook that has stopped waiting for the service counts the failure itself.
  if (!key || context.isTrial || context.isTooLate?.()) return;
  bestEffort(context.project, "failing commands", () => {
    const marks = context.resources.use(openMarks);
    const before: Failing | undefined = JSON.parse(marks.get(context.actor, FAILING, key) ?? "null") ?? undefined;
    const failing: Failing = {
      command: safely(command, 120),
      error: safely(lines.join("\n"), 140),
      times: (before?.times ?? 0) + 1,
      since: before?.since ?? new Date().toISOString(),
      isKnown: isKnown || Boolean(before?.isKnown),
    };
    marks.set(context.actor, FAILING, key, JSON.stringify(failing));
    if (!isPublished(context.project, "failing", commandWords(key))) publishFailing(context);
  });
}

/** Another session's write says nothing about this one's lesson. A tool's caller is not always known. */
function hasRecordedSince({ resources, actor }: Context, since: string): boolean {
  const [harness] = actor.split(":");
  const written = resources.use(openMemory).where("updated_at >= ?", since);
  return written.some(({ author }) => !author.startsWith(`${harness}:`) || sessionOf(author) === sessionOf(actor));
}

export function askForLesson({ command, hasEnded }: EventOf<"after-shell">, context: Context): Outcome | undefined {
  const marks = context.resources.use(openMarks);
  const mended = (hasEnded ? passedKeys(command) : []).map(safeKey).flatMap((key) => {
    const failing = marks.get(context.actor, FAILING, key);
    if (failing) marks.remove(context.actor, FAILING, key);
    return failing ? { key, ...(JSON.parse(failing) as Failing) } : [];
  });
  if (mended.length > 0) publishFailing(context);
  const learned = mended.find(
    ({ times, isKnown, since }) => times >= REPEATED && !isKnown && !hasRecordedSince(context, since),
  );
  if (!learned || marks.add(sessionOf(context.actor), ASKED, [learned.key]).length === 0) return undefined;
  const text = frame(
    "capture",
    `\`${learned.key}\` failed ${learned.times} times and now passes. If the cause would trip up the next agent, record it ` +
      "with memory_remember: the error, the cause and the fix. If it was an ordinary slip in your own change, carry on.",
  );
  noteShown(context, "capture", text);
  return { context: text };
}
