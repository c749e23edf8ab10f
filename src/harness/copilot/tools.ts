// The tools of Copilot CLI, by the names that its hooks give them, and those of VS Code's agent.

import type { ToolCall } from "../../core/call/event.ts";
import { otherUse } from "../other-servers.ts";
import { readPatch } from "../patch.ts";
import type { Fields, ToolUse } from "../payload.ts";
import {
  callOf,
  delegateUse,
  fetchUse,
  fieldsIn,
  readUse,
  replacement,
  searchUse,
  shellUse,
  textIn,
  writeUse,
} from "../payload.ts";

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

const together = (tool: string, uses: ToolUse[]): ToolUse => [tool, ...uses.flatMap(([, ...actions]) => actions)];

/** The CLI says SERVER-TOOL and VS Code mcp_SERVER_TOOL. Either name may hold the mark between them, so this is a guess. */
function withServer(tool: string): string {
  const [, server, name] =
    /^mcp_([^_]+)_(.+)/.exec(tool) ?? /^([^_]+)-(\w*_.*)/.exec(tool) ?? /^([^-]+)-(.+)/.exec(tool) ?? [];
  return server ? `mcp__${server}__${name}` : tool;
}

const editorsEdit = ({ filePath, oldString, newString }: Fields): ToolUse =>
  writeUse("Edit", filePath, [replacement(oldString, newString)]);

function useOf(tool: string, input: Fields): ToolUse {
  switch (tool) {
    case "Bash":
    case "run_in_terminal":
      return shellUse(input.command, input.mode === "async" || input.detach || input.isBackground);
    case "Read":
    case "read_file":
      return readUse("Read", input.path ?? input.filePath);
    case "Write":
    case "create_file":
      return writeUse("Write", input.path ?? input.filePath, textIn(input.file_text ?? input.content));
    case "Edit":
      // Some models are given one tool for every use of a file.
      if (input.command === "view" || input.command === "create")
        return useOf(input.command === "view" ? "Read" : "Write", input);
      return writeUse(tool, input.path, [replacement(input.old_str, input.new_str)]);
    case "replace_string_in_file":
      return editorsEdit(input);
    case "multi_replace_string_in_file":
      return together("MultiEdit", listOf(input.replacements).map(fieldsIn).map(editorsEdit));
    case "insert_edit_into_file":
    case "edit_notebook_file":
      return writeUse("Edit", input.filePath, [
        { from: undefined, to: listOf(input.code ?? input.newCode).join("\n"), everywhere: false },
      ]);
    case "Grep":
      // In its other modes it gives only names and counts.
      return input.output_mode === "content"
        ? together(
            tool,
            listOf(input.paths ?? input.path ?? ".").map((path) => searchUse(path, input.glob, input)),
          )
        : [tool];
    case "grep_search":
      return searchUse(
        ".",
        input.includePattern,
        { pattern: input.query, fixed_strings: !input.isRegexp, no_ignore: input.includeIgnoredFiles },
        true,
      );
    case "WebFetch":
    case "fetch_webpage":
      return fetchUse(...listOf(input.url ?? input.urls));
    case "Agent":
    case "runSubagent":
      return delegateUse("Agent", input.prompt, input.agent_type ?? input.agentName);
    default:
      return otherUse(withServer(tool), input);
  }
}

export function callIn({ tool_name, tool_input, tool_use_id }: Fields): ToolCall {
  const tool = textIn(tool_name);
  // The CLI gives a patch as the whole input of an edit.
  const patch = tool === "apply_patch" ? fieldsIn(tool_input).input : tool === "Edit" && tool_input;
  if (textIn(patch).includes("*** Begin Patch"))
    return { ...callOf([tool], { patch }, tool_use_id), ...readPatch(textIn(patch)) };
  const input = fieldsIn(tool_input);
  return callOf(useOf(tool, input), input, tool_use_id, false);
}
