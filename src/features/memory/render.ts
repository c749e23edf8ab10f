import { ageOf, startOf } from "../../core/base/words.ts";
import type { Drift, Marked, Memory, Summary, Version } from "./record.ts";

type MaybeMarked<T> = T & Partial<Marked<unknown>>;

export function stateOf({ state, superseded_by }: Pick<Version, "state" | "superseded_by">): string {
  return superseded_by ? `superseded by ${superseded_by}` : state;
}

export function renderDrifts(stale: Drift[]): string {
  const named = stale.slice(0, 3).map(({ path, state }) => `${path} ${state === "gone" ? "is gone" : "has changed"}`);
  return [...named, ...(stale.length > 3 ? [`${stale.length - 3} more`] : [])].join(", ");
}

function traitsOf({
  kind,
  pinned,
  shared,
  personal,
  left_out,
  stale = [],
}: MaybeMarked<Pick<Summary, "kind" | "pinned" | "shared" | "personal">>): string[] {
  const traits = [
    kind === "decision" && kind,
    pinned && (left_out ? "pinned but left out of a session's start, for lack of room" : "pinned"),
    shared && "shared",
    personal && "personal",
    stale.length > 0 && `MAY BE STALE: ${renderDrifts(stale)}`,
  ];
  return traits.filter((trait) => typeof trait === "string");
}

export function renderLine(memory: MaybeMarked<Summary>): string {
  const facts = [ageOf(memory.updated_at), ...(memory.state === "live" ? [] : [stateOf(memory)]), ...traitsOf(memory)];
  return `[${memory.id}] (${facts.join(", ")}) ${memory.gist}`;
}

/** Its line, then as much of its content as there is room for, indented so that it cannot pass for another entry. */
export function renderBrief(memory: MaybeMarked<Memory>, room: number): string {
  const content = memory.content.trim();
  const shown = content.length > room ? `${startOf(content, room)}... (memory_fetch has the rest)` : content;
  return `${renderLine(memory)}\n${`${memory.kind === "decision" ? "Rationale: " : ""}${shown}`.replace(/^/gm, "  ")}`;
}

export function renderText({ kind, gist, content, reason, files, commands }: Version): string {
  const lines = [
    `${kind === "decision" ? "Decision" : "Gist"}: ${gist}`,
    reason && `Reason: ${reason}`,
    files.length > 0 && `Files: ${files.join(", ")}`,
    commands.length > 0 && `Commands: ${commands.join(", ")}`,
  ];
  return [...lines.filter(Boolean), kind === "decision" ? `Rationale: ${content}` : content].join("\n");
}

export function renderRecord(memory: MaybeMarked<Memory>, moreFacts: string[] = []): string {
  const facts = [
    `version ${memory.version}`,
    stateOf(memory),
    ...moreFacts,
    memory.tier,
    ageOf(memory.updated_at),
    ...traitsOf(memory),
  ];
  return `[${memory.id}] ${facts.join(", ")}\n${renderText(memory)}`;
}

/** `retry` ends where the version's number follows. */
export const renderConflict = (current: Memory, retry: string): string =>
  `Conflict: nothing was changed. ${retry} ${current.version}.\n${renderRecord(current)}`;
