// Judges the recorded calls and commits by the present rules. Nothing is run, and no file of the project is read.

import { effectsOf, surroundingsOf } from "../../core/operation/effects.ts";
import type { Project } from "../../core/project/project.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { Change } from "../../core/worktree/change.ts";
import { breachesIn } from "./engine.ts";
import { allRows, namesOf, type RecordedChange, type Row } from "./history.ts";
import type { Breach, Guardrail, Scene } from "./model.ts";
import { soundRulebook } from "./report.ts";
import { sentenceOf } from "./wording.ts";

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

function changeOf({ path, existed, exists, text }: RecordedChange): Change {
  const before =
    text && existed ? text.after.slice(0, text.at) + text.was + text.after.slice(text.at + text.length) : undefined;
  return { path, existed, exists, known: text ? undefined : "path", before: () => before, after: () => text?.after };
}

/** Oldest first, with the rows from before and after a call as one. */
function eventsOf(project: Project): Row[] {
  const events = new Map<unknown, Row>();
  for (const row of allRows(project)) {
    const key = row.id ? `${row.actor} ${row.id}` : row;
    const earlier = events.get(key);
    const known = earlier?.changes ?? [];
    const changes = [...known, ...(row.changes ?? []).filter(({ path }) => !known.some((one) => one.path === path))];
    if (earlier || row.action || row.message !== undefined || (row.tool && !row.ended))
      events.set(key, { ...row, ...earlier, changes, fired: [...(earlier?.fired ?? []), ...(row.fired ?? [])] });
  }
  return [...events.values()];
}

async function breachesOf(row: Row, rules: Guardrail[], project: Project): Promise<Breach[]> {
  const { agent, root, action, message } = row;
  const changes = (row.changes ?? []).map(changeOf);
  const world: Scene["world"] = {
    root,
    read: () => undefined,
    exists: () => false,
    run: () => Promise.reject(),
    ranSince: () => true,
  };
  if (message !== undefined) return breachesIn({ moment: "commit", agent, changes, message, world }, rules);
  const surroundings = surroundingsOf({ cwd: row.cwd ?? root, scratchDirs: [] }, { ...project, root });
  const effects = effectsOf(action ?? { kind: "shell", command: "" }, surroundings);
  const call = {
    ...effects,
    tool: row.tool ?? "",
    command: action?.kind === "shell" ? action.command : "",
    surroundings,
    steps: 0,
    repeats: 0,
  };
  return [
    ...(await breachesIn({ moment: "command", agent, changes: [], world, call }, rules)),
    ...(await breachesIn({ moment: "change", agent, changes, world }, rules)),
  ];
}

function titleOf({ action, message, tool = "" }: Row): string {
  if (message !== undefined) return `commit "${message.split("\n", 1)[0]}"`;
  return !action
    ? tool
    : action.kind === "shell"
      ? action.command
      : `${tool} ${"path" in action ? action.path : "url" in action ? action.url : ""}`;
}

export async function replay(project: Project): Promise<Replay> {
  const { guardrails } = await soundRulebook(project);
  const rules = guardrails.filter(({ check }) => !isAmong(check, NEED_MORE));
  const skipped = guardrails.filter((rule) => !rules.includes(rule)).map(({ name }) => name);
  const events = eventsOf(project);
  const result: Replay = { events: events.length, without_text: 0, not_replayed: skipped, differences: [] };
  for (const row of events) {
    const lacking = (row.changes ?? []).filter(({ exists, text }) => exists && !text).length;
    const breaches = (await breachesOf(row, rules, project)).filter(({ unchecked }) => !unchecked);
    const now = breaches.filter(({ rule }) => !row.fired?.includes(rule.name));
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
