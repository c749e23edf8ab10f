// A call of each kind, for what must try them all.
import { allCommands, wordsOf } from "../../src/entry/cli/commands.ts";
import { flagsOf } from "../../src/entry/cli/flags.ts";
import { toolCall } from "./guarded-project.ts";

export const COMMANDS = new Map((await allCommands()).map((operation) => [operation.name, operation]));

export function argsOf(name, input) {
  const operation = COMMANDS.get(name);
  const flags = flagsOf(operation).filter(({ field }) => field in input && field !== operation.cli?.rest);
  const given = flags.flatMap(({ field, name }) => [input[field]].flat().map((value) => `--${name}=${value}`));
  return [...wordsOf(operation), ...given, ...(input[operation.cli?.rest] ? ["--", ...input[operation.cli.rest]] : [])];
}

/** In the order of a session. `src/m1/f1.ts` and `src/m3/f3.ts` must hold the word "value". */
export function hookCalls(box, session_id, prompt) {
  const tool = (name, input, more) =>
    toolCall(box.repo, name, input, { session_id, tool_use_id: crypto.randomUUID(), ...more });
  const after = (call) => ({ ...call, hook_event_name: "PostToolUse", tool_response: {} });
  const event = (hook_event_name, more) => ({ hook_event_name, session_id, cwd: box.repo, ...more });
  const agent = { agent_id: "a", agent_type: "general-purpose" };
  const [look, build, test] = ["ls src", "make build", "grep -q value src/m1/f1.ts"].map((command) =>
    tool("Bash", { command }),
  );
  const edit = tool("Edit", { file_path: box.path("src/m3/f3.ts"), old_string: "value", new_string: "worth" });
  return {
    "session start": event("SessionStart", { source: "startup" }),
    prompt: event("UserPromptSubmit", { prompt }),
    "stop, with nothing done": event("Stop"),
    "before Read": tool("Read", { file_path: box.path("src/m3/f3.ts") }),
    "before Read of an anchor": tool("Read", { file_path: box.path("src/m1/f1.ts") }),
    "before ls": look,
    "after ls": after(look),
    "before Edit": edit,
    "after Edit": after(edit),
    "before a build": build,
    "after a build": after(build),
    "before a check": test,
    "after a check": after(test),
    "a refused command": tool("Bash", { command: "git push --force" }),
    "a failed command": tool(
      "Bash",
      { command: "cat x" },
      { hook_event_name: "PostToolUseFailure", error: `Exit code 1\n${prompt}` },
    ),
    "before a Rutter tool": tool("mcp__rutter__memory_list", {}),
    "before a subagent": tool("Agent", { prompt, subagent_type: "general-purpose" }),
    "subagent start": event("SubagentStart", agent),
    "subagent stop": event("SubagentStop", agent),
    "stop, after edits": event("Stop"),
    "before compaction": event("PreCompact"),
    "session end": event("SessionEnd"),
  };
}
