// Each tool has fields of its own, and another server's tool may give these names other types, so each is checked
// as it is taken. This runs before every tool call, ahead of valibot.
import type { EventKind, Glance, ToolAction, ToolPlace } from "../../operation/events.ts";
import { EVENT_NAMES, TOOLS } from "./names.ts";

function textAt(holder: unknown, field: string): string | undefined {
  const value = Object(holder)[field];
  return typeof value === "string" && value !== "" ? value : undefined;
}

function actionOf(payload: unknown): ToolAction | undefined {
  const tool = textAt(payload, "tool_name") ?? "";
  const input = (field: string): string | undefined => textAt(Object(payload).tool_input, field);
  if (TOOLS.shell.includes(tool)) return { kind: "shell", command: input("command") ?? "" };
  if (tool === "WebFetch") return { kind: "fetch", url: input("url") ?? "" };
  if (TOOLS.delegate.includes(tool)) {
    return { kind: "delegate", task: input("prompt") ?? "", agentType: input("subagent_type") ?? "general-purpose" };
  }
  if (tool === "Grep") {
    const [root, glob] = [input("path") ?? ".", input("glob")];
    // In its other modes it gives only names and counts.
    return input("output_mode") === "content" ? { kind: "read", path: glob ? `${root}/${glob}` : root } : undefined;
  }
  const path = input("file_path") ?? input("notebook_path");
  if (path === undefined) return undefined;
  return tool === "Read" ? { kind: "read", path } : TOOLS.write.includes(tool) ? { kind: "write", path } : undefined;
}

function placeOf(payload: unknown): ToolPlace {
  const scratchDirs: string[] = [];
  const scratchpad = textAt(payload, "scratchpad_dir");
  if (scratchpad) scratchDirs.push(scratchpad);
  if (process.env.CLAUDE_JOB_DIR) scratchDirs.push(`${process.env.CLAUDE_JOB_DIR}/tmp`);
  return { cwd: textAt(payload, "cwd") ?? ".", scratchDirs };
}

function kindOf(name: unknown, action: ToolAction | undefined): EventKind | undefined {
  if (name === "PreToolUse") return "before-tool";
  if (name === "UserPromptSubmit") return "prompt";
  const isShell = action?.kind === "shell";
  if (name === "PostToolUse") return isShell ? "after-shell" : action?.kind === "write" ? "after-edit" : undefined;
  if (name === "PostToolUseFailure" && !isShell) return undefined;
  return (Object.keys(EVENT_NAMES) as EventKind[]).find((kind) => EVENT_NAMES[kind] === name);
}

export function glance(payload: unknown): Glance {
  const action = actionOf(payload);
  const { cwd, scratchDirs } = placeOf(payload);
  return { cwd, scratchDirs, event: kindOf(textAt(payload, "hook_event_name"), action), action };
}
