import type { HookHandler } from "../../core/operation/component.ts";

export const onEvent: HookHandler = async ({ kind }, context) =>
  kind === "session-start" || kind === "subagent-start"
    ? (await import("./opening.ts")).openingNote(kind, context)
    : undefined;
