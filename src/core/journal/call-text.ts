// A call's text as it may be kept.
import type { ToolAction, ToolCall } from "../call/event.ts";
import { redact } from "../secrets/redaction.ts";
import { secretKind } from "../shell/secret-files.ts";
import type { LineText } from "./journal.ts";

const SUMMARY_LIMIT = 600;
const COMMAND_LIMIT = 64 * 1024;
const ACTION_LIMIT = 200;

export function summaryOf(action: ToolAction): string {
  if ("command" in action) return action.command;
  if (action.kind === "delegate") return `delegate to ${action.agentType}`;
  if (action.kind === "move") return `move ${action.path} to ${action.to}`;
  return `${action.kind} ${"path" in action ? action.path : "url" in action ? action.url : action.why}`;
}

export function shortened(call: string): string {
  const text = redact(call.length > 20_000 ? `${call.slice(0, 10_000)}\n${call.slice(-10_000)}` : call);
  return text.length <= SUMMARY_LIMIT
    ? text
    : `${text.slice(0, SUMMARY_LIMIT - 200)} … ${text.slice(-200)}`.toWellFormed();
}

/** What is written into a secrets file is secret, whatever it looks like. */
function mayWriteSecret(command: string): boolean {
  const mayWrite = [">", "tee ", "sed ", "perl ", "python", "node "].some((sign) => command.includes(sign));
  return mayWrite && command.split(/[\s"'<>|;&()=]+/).some((word) => word && secretKind(`/${word}`, "/", false));
}

/** For a person to know a call by. */
export const shownCommand = (text: string): string =>
  shortened(mayWriteSecret(text) ? "a command that may write a secrets file" : text);

function keptOf(action: ToolAction): ToolAction[] {
  if (action.kind === "write" || action.kind === "read") return [{ kind: action.kind, path: action.path }];
  if (!("command" in action)) return "path" in action || "url" in action ? [action] : [];
  const { command } = action;
  return command.length > COMMAND_LIMIT || mayWriteSecret(command) ? [] : [{ kind: action.kind, command }];
}

/** The summary is for the guard's log, and so only for a call that met a rule. */
export function callText(
  { actions, tools }: ToolCall,
  hasRulings: boolean,
  withheld?: string,
): Pick<LineText, "summary" | "actions"> {
  if (withheld) return { summary: shortened(withheld) };
  const own = actions.slice(0, ACTION_LIMIT);
  const summary = hasRulings ? shortened(own.map(summaryOf).join("\n") || tools.join(", ")) : "";
  return { summary, actions: own.flatMap(keptOf) };
}
