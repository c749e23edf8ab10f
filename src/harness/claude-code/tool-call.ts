// Each tool has fields of its own, and another server's tool may give these names other types, so each is checked
// as it is taken. This runs before every tool call, ahead of valibot.
import type { ToolAction, ToolPlace } from "../../operation/events.ts";
import { EDIT_TOOLS } from "./names.ts";

function textAt(holder: unknown, field: string): string | undefined {
  const value = Object(holder)[field];
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function actionOf(payload: unknown): ToolAction | undefined {
  const tool = textAt(payload, "tool_name") ?? "";
  const input = (field: string): string | undefined => textAt(Object(payload).tool_input, field);
  if (tool === "Bash" || tool === "Monitor") return { kind: "shell", command: input("command") ?? "" };
  if (tool === "WebFetch") return { kind: "fetch", url: input("url") ?? "" };
  if (tool === "Grep") {
    const [root, glob] = [input("path") ?? ".", input("glob")];
    // In its other modes it gives only names and counts.
    return input("output_mode") === "content" ? { kind: "read", path: glob ? `${root}/${glob}` : root } : undefined;
  }
  const path = input("file_path") ?? input("notebook_path");
  if (path === undefined) return undefined;
  return tool === "Read" ? { kind: "read", path } : EDIT_TOOLS.includes(tool) ? { kind: "write", path } : undefined;
}

export function placeOf(payload: unknown): ToolPlace {
  const scratchDirs: string[] = [];
  const scratchpad = textAt(payload, "scratchpad_dir");
  if (scratchpad) scratchDirs.push(scratchpad);
  if (process.env.CLAUDE_JOB_DIR) scratchDirs.push(`${process.env.CLAUDE_JOB_DIR}/tmp`);
  return { cwd: textAt(payload, "cwd") ?? ".", scratchDirs };
}
