import { ageOf } from "../base/words.ts";
import type { Memory, Summary, Version } from "./record.ts";

export function stateOf({ state, superseded_by }: Pick<Version, "state" | "superseded_by">): string {
  return superseded_by ? `superseded by ${superseded_by}` : state;
}

export function renderLine(memory: Summary): string {
  const facts = [ageOf(memory.updated_at), ...(memory.state === "live" ? [] : [stateOf(memory)])];
  return `[${memory.id}] (${facts.join(", ")}) ${memory.gist}`;
}

export function renderText({ gist, content, reason }: Version): string {
  return [`Gist: ${gist}`, ...(reason ? [`Reason: ${reason}`] : []), content].join("\n");
}

export function renderRecord(memory: Memory, moreFacts: string[] = []): string {
  const facts = [`version ${memory.version}`, stateOf(memory), ...moreFacts, memory.tier, ageOf(memory.updated_at)];
  return `[${memory.id}] ${facts.join(", ")}\n${renderText(memory)}`;
}
