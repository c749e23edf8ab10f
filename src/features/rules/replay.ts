// Judges the recorded calls and commits by the present rules. Nothing is run, and no file of the project is read.

import { effectsOf, effectsTogether, surroundingsOf } from "../../core/call/effects.ts";
import type { ToolAction } from "../../core/call/event.ts";
import { commandOf } from "../../core/call/event.ts";
import type { Line } from "../../core/journal/journal.ts";
import { existingJournal } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { breachesIn } from "./engine.ts";
import type { RecordedChange } from "./history.ts";
import type { Breach, Guardrail, Scene } from "./model.ts";
import { soundRulebook } from "./report.ts";
import { namesOf, sentenceOf } from "./wording.ts";

/** These rest on other files, on commands or on a session's count, none of which the log holds. */
const NEED_MORE = "sibling-exists symbols-in-sibling exec-passes ran-since-edit custom repeated-call step-budget";

export interface Replay {
  events: number;
  /** Changes whose text is not in the log, and which were judged by path alone. */
  without_text: number;
  not_replayed: string[];
  differences: {
    at: string;
    event: string;
    now: { rule: string; level: string; detail: string }[];
    no_longer: string[];
  }[];
}

function changeOf({ path, existed, exists, text }: RecordedChange): FileChange {
  const before =
    text && existed ? text.after.slice(0, text.at) + text.was + text.after.slice(text.at + text.length) : undefined;
  return { path, existed, exists, known: text ? undefined : "path", before: () => before, after: () => text?.after };
}

interface RecordedEvent extends Pick<Line, "at" | "agent" | "root" | "tools"> {
  cwd?: string;
  actions: ToolAction[];
  message?: string;
  changes: RecordedChange[];
  fired: string[];
}

/** Oldest first, with the lines from before and after a call as one. */
function eventsOf(context: Context): RecordedEvent[] {
  const journal = existingJournal(context);
  const events: RecordedEvent[] = [];
  const begun = new Map<string, RecordedEvent>();
  for (const line of journal?.lines("notes -> '$.rules.fired' IS NOT NULL").reverse() ?? []) {
    const text = journal?.textOf(line);
    const { changes = [], message } = (text?.notes?.rules ?? {}) as Partial<RecordedEvent>;
    const event = {
      ...line,
      cwd: text?.cwd,
      actions: text?.actions ?? [],
      message,
      changes,
      fired: line.notes.rules?.fired as string[],
    };
    const earlier = begun.get(`${line.actor} ${line.call}`);
    if (text && (line.kind === "before-tool" || line.kind === "commit")) {
      events.push(event);
      if (line.call) begun.set(`${line.actor} ${line.call}`, event);
    } else if (earlier) {
      earlier.changes.push(...changes.filter(({ path }) => !earlier.changes.some((one) => one.path === path)));
      earlier.fired.push(...event.fired);
    }
  }
  return events;
}

async function breachesOf(row: RecordedEvent, rules: Guardrail[], project: Project): Promise<Breach[]> {
  const { agent, root, actions, message } = row;
  const changes = row.changes.map(changeOf);
  const world: Scene["world"] = {
    root,
    read: () => undefined,
    exists: () => false,
    run: () => Promise.reject(),
    ranSince: () => true,
  };
  if (message !== undefined) return breachesIn({ moment: "commit", agent, changes, message, world }, rules);
  const surroundings = surroundingsOf({ cwd: row.cwd ?? root }, { ...project, root });
  const call = {
    ...effectsTogether(actions.map((action) => effectsOf(action, surroundings))),
    tools: row.tools,
    command: commandOf({ tools: [], actions, input: undefined }),
    surroundings,
    steps: 0,
    repeats: 0,
  };
  return [
    ...(await breachesIn({ moment: "command", agent, changes: [], world, call }, rules)),
    ...(await breachesIn({ moment: "change", agent, changes, world }, rules)),
  ];
}

function titleOf({ actions: [action], message, tools }: RecordedEvent): string {
  if (message !== undefined) return `commit "${message.split("\n", 1)[0]}"`;
  if (action?.kind === "shell") return action.command;
  return [...tools, Object(action).path ?? Object(action).url ?? ""].join(" ").trim();
}

export async function replay(context: Context): Promise<Replay> {
  const { project } = context;
  const { guardrails } = soundRulebook(project);
  const rules = guardrails.filter(({ check }) => !isAmong(check, NEED_MORE));
  const skipped = guardrails.filter((rule) => !rules.includes(rule)).map(({ name }) => name);
  const events = eventsOf(context);
  const result: Replay = { events: events.length, without_text: 0, not_replayed: skipped, differences: [] };
  for (const row of events) {
    const lacking = row.changes.filter(({ exists, text }) => exists && !text).length;
    const breaches = (await breachesOf(row, rules, project)).filter(({ unchecked }) => !unchecked);
    const now = breaches.filter(({ rule }) => !row.fired.includes(rule.name));
    // Without the text, only a rule that is gone is known to fire no more.
    const isKnown = (name: string): boolean =>
      !guardrails.some((rule) => rule.name === name) || (lacking === 0 && !skipped.includes(name));
    const noLonger = [...new Set(row.fired)].filter((name) => isKnown(name) && !namesOf(breaches).includes(name));
    result.without_text += lacking;
    if (now.length + noLonger.length === 0) continue;
    result.differences.push({
      at: new Date(row.at).toISOString(),
      event: titleOf(row).slice(0, 300),
      now: now.map((breach) => ({ rule: breach.rule.name, level: breach.rule.level, detail: sentenceOf(breach) })),
      no_longer: noLonger,
    });
  }
  return result;
}
