// Notices that something was learned the hard way, and asks. It never writes a memory itself.

import type { EventOf } from "../../../core/call/event.ts";
import { commandOf } from "../../../core/call/event.ts";
import type { Decisions } from "../../../core/decision/decision.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame } from "../../../core/operation/frame.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { hasState } from "../../../core/project/state.ts";
import { secretsInEnvFiles } from "../../../core/secrets/env-files.ts";
import { secretsAssignedIn } from "../../../core/secrets/named.ts";
import { redact, redactWith } from "../../../core/secrets/redaction.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { openMemory } from "../store.ts";
import { safely } from "./activity.ts";
import { failedKey, passedKeys } from "./command-key.ts";
import { noteAt } from "./shown.ts";

export const FAILING = "failing";
const ASKED = "asked";
const REPEATED = 2;

export interface Failing {
  command: string;
  error: string;
  times: number;
  since: string;
  /** A lesson matched it, so there is nothing new to learn. */
  isKnown: boolean;
}

/** A command's key holds its first arguments, which may be secret. */
const safeKey = (key: string): string => (redact(key) === key ? key : (key.split(" ", 1)[0] as string));

export function noteFailure(command: string, lines: string[], isKnown: boolean, context: Context): void {
  const key = safeKey(failedKey(command) ?? "");
  if (!key) return;
  bestEffort(context.project, "failing commands", () => {
    const marks = context.resources.use(openMarks);
    const before: Failing | undefined = JSON.parse(marks.get(context.actor, FAILING, key) ?? "null") ?? undefined;
    const given = new Map([...secretsInEnvFiles(context.project.root), ...secretsAssignedIn(command)]);
    const failing: Failing = {
      command: safely(command, 120),
      error: safely(redactWith(lines.join("\n"), given), 140),
      times: (before?.times ?? 0) + 1,
      since: before?.since ?? new Date().toISOString(),
      isKnown: isKnown || Boolean(before?.isKnown),
    };
    marks.set(context.actor, FAILING, key, failing);
  });
}

/** Another session's write says nothing about this one's lesson. A tool's caller is not always known. */
function hasRecordedSince({ resources, actor }: Context, since: string): boolean {
  const [harness] = actor.split(":");
  const written = resources.use(openMemory).where("updated_at >= ?", since);
  return written.some(({ author }) => !author.startsWith(`${harness}:`) || sessionOf(author) === sessionOf(actor));
}

export function askForLesson({ call, exitCode }: EventOf<"after-shell" | "shell-failed">, context: Context): Decisions {
  const { project, resources, actor } = context;
  const marks = resources.use(openMarks);
  const failing =
    exitCode !== undefined && hasState(project)
      ? marks.list(FAILING, actor).filter((mark) => mark.actor === actor)
      : [];
  const passed = failing.length > 0 ? passedKeys(commandOf(call)).map(safeKey) : [];
  const mended = failing
    .filter(({ key }) => passed.includes(key))
    .map(({ key, value }) => ({ key, ...(JSON.parse(value) as Failing) }));
  const found = mended.find(
    ({ times, isKnown, since }) => times >= REPEATED && !isKnown && !hasRecordedSince(context, since),
  );
  const learned = found && marks.get(sessionOf(actor), ASKED, found.key) === undefined ? found : undefined;
  function record(): void {
    for (const { key } of mended) marks.remove(actor, FAILING, key);
    if (learned) marks.add(sessionOf(actor), ASKED, [learned.key]);
  }
  const text =
    learned &&
    `\`${learned.key}\` failed ${learned.times} times and now passes. If the cause would trip up the next agent, record it ` +
      "with memory_remember: the error, the cause and the fix. If it was an ordinary slip in your own change, carry on.";
  return [{ record }, text ? noteAt(context, "capture", frame("capture", text)) : undefined];
}
