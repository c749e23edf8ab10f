// Each tool has fields of its own, and another server's tool may give these names other types, so each is checked
// as it is taken. This runs before every tool call, ahead of valibot.
import type { EventKind, Glance, Replacement, ToolAction } from "../../core/operation/events.ts";
import { actorOf } from "./actor.ts";
import { EVENT_NAMES, TOOL_PREFIX, TOOLS } from "./names.ts";

function textAt(holder: unknown, field: string): string | undefined {
  const value = Object(holder)[field];
  return typeof value === "string" && value !== "" ? value : undefined;
}

function changeOf(input: Record<string, unknown>): string | Replacement[] {
  if (typeof input.content === "string") return input.content;
  return (Array.isArray(input.edits) ? input.edits : [input]).map((edit) => ({
    from: "new_source" in input ? undefined : (textAt(edit, "old_string") ?? ""),
    to: textAt(edit, "new_string") ?? textAt(edit, "new_source") ?? "",
    everywhere: Object(edit).replace_all === true,
  }));
}

function actionOf(payload: unknown): ToolAction | undefined {
  const tool = textAt(payload, "tool_name") ?? "";
  const fields = Object(Object(payload).tool_input);
  const input = (field: string): string | undefined => textAt(fields, field);
  if (TOOLS.shell.includes(tool)) {
    const inBackground = tool !== "Bash" || fields.run_in_background === true;
    return { kind: "shell", command: input("command") ?? "", inBackground };
  }
  if (tool === "WebFetch") return { kind: "fetch", url: input("url") ?? "" };
  if (TOOLS.delegate.includes(tool)) {
    return { kind: "delegate", task: input("prompt") ?? "", agentType: input("subagent_type") ?? "general-purpose" };
  }
  if (tool === "Grep") {
    const [root, glob] = [input("path") ?? ".", input("glob")];
    // In its other modes it gives only names and counts.
    return input("output_mode") === "content" ? { kind: "read", path: glob ? `${root}/${glob}` : root } : undefined;
  }
  if (tool.startsWith("mcp__") && !tool.startsWith(TOOL_PREFIX)) {
    // Whatever another server does with a path or an address, it reaches it.
    const [url, path] = [input("url"), input("path") ?? input("file_path")];
    return url?.includes("://") ? { kind: "fetch", url } : path ? { kind: "read", path } : undefined;
  }
  const path = input("file_path") ?? input("notebook_path");
  if (path === undefined) return undefined;
  if (tool === "Read") return { kind: "read", path };
  return TOOLS.write.includes(tool) ? { kind: "write", path, change: changeOf(fields) } : undefined;
}

function scratchDirsOf(payload: unknown): string[] {
  const scratchDirs: string[] = [];
  const scratchpad = textAt(payload, "scratchpad_dir");
  if (scratchpad) scratchDirs.push(scratchpad);
  if (process.env.CLAUDE_JOB_DIR) scratchDirs.push(`${process.env.CLAUDE_JOB_DIR}/tmp`);
  return scratchDirs;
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
  const tool = textAt(payload, "tool_name") ?? "";
  // With no session there is nothing to tie marks to, so the event stands alone.
  const session = textAt(payload, "session_id") ?? crypto.randomUUID();
  const harness = textAt(payload, "rutter_harness");
  // Cursor can run Claude Code's hooks too, and has its own.
  const isForeign = !harness && textAt(payload, "cursor_version") !== undefined;
  return {
    event: isForeign ? undefined : kindOf(textAt(payload, "hook_event_name"), action),
    action,
    cwd: textAt(payload, "cwd") ?? ".",
    scratchDirs: scratchDirsOf(payload),
    tool,
    isRutterTool: tool.startsWith(TOOL_PREFIX),
    callId: textAt(payload, "tool_use_id"),
    input: Object(payload).tool_input,
    actor: actorOf(session, textAt(payload, "agent_id"), harness).slice(0, 512),
    agent: textAt(payload, "agent_type") ?? "main",
    model: textAt(payload, "model"),
    durationMs: Number(Object(payload).duration_ms) || undefined,
  };
}
