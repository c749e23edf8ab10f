import type { EventKind } from "../core/call/event.ts";
import type { Site } from "./harness.ts";

/** Nothing in them changes from one release to the next, since Codex approves a hook by its exact command. */
export const ownArgs = (role: string, harness: string, components: string[], site?: Site): string[] => [
  ...[role, "--harness", harness, "--components", components.join(",")],
  ...(site?.isUsers ? ["--scope", "user"] : []),
];

export const roleFor = (event: EventKind): string => (/tool|after|failed/.test(event) ? "guard" : "hook");

/** The end of a turn may run the project's own commands, each of which has a limit of its own. */
export const secondsFor = (events: EventKind[]): number =>
  events.includes("turn-end") || events.includes("subagent-end") ? 900 : 10;
