// Other MCP servers' tools. There is no standard, so they are read by the usual words in their names and fields.
import type { ToolAction } from "../core/call/event.ts";
import { commandLine } from "../core/shell/quoting.ts";
import { type Fields, readUse, TOOL_PREFIX, type ToolUse, textIn } from "./payload.ts";

const like = (...words: string[]): ToolAction => ({ kind: "like", command: commandLine(words) });

const textsIn = (value: unknown): string[] => [value].flat().map(textIn).filter(Boolean);

function actionsOf(words: string[], input: Fields): ToolAction[] {
  const says = (verbs: string): boolean => verbs.split(" ").some((verb) => words.includes(verb));
  const first = (names: string): string[] =>
    names
      .split(" ")
      .map((name) => textsIn(input[name]))
      .find((texts) => texts.length > 0) ?? [];
  const [command, ...more] = first("command cmd");
  if (command && says("run exec execute shell bash command process terminal")) {
    const line =
      more.length > 0 ? commandLine([command, ...more]) : `${command} ${commandLine(textsIn(input.args))}`.trim();
    const [folder] = first("cwd workdir directory working_directory");
    return [{ kind: "like", command: folder ? `${commandLine(["cd", folder])} && ${line}` : line }];
  }
  const queries = first(says("sql query execute migration") ? "sql query statement statements sqlStatements" : "sql");
  if (queries.length > 0) return [like("sql", ...queries)];

  // A path beside a repository's or a bucket's name is not on this machine.
  const paths = first("repo owner bucket project_id").length > 0 ? [] : first("path paths file_path filePath source");
  const [to] = first("destination new_path");
  if (paths.length > 0 && says("delete remove")) return [like("rm", "-r", "--", ...paths)];
  if (to && says("move rename")) return paths.map((path) => ({ kind: "move", path, to }));
  if (to && says("copy") && paths.length > 0) return [like("cp", "-r", "--", ...paths, to)];
  if (paths.length > 0 && says("write edit append") && input.dryRun !== true)
    return paths.map((path) => ({
      kind: "write",
      path,
      change: says("write") && input.mode !== "append" ? textIn(input.content) : undefined,
    }));
  // The guard takes an unknown program at its word.
  return paths.length === 0 && says("delete drop destroy truncate reset purge wipe flush")
    ? [like("tool", words.join("-"))]
    : [];
}

/** Whatever else another server does with a path or an address, it reaches it. */
export function otherUse(tool: string, input: Fields): ToolUse {
  if (!tool.startsWith("mcp__") || tool.startsWith(TOOL_PREFIX)) return [tool];
  const name = tool.slice(tool.lastIndexOf("__") + 2);
  const actions = actionsOf(
    name.split(/[_-]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase()),
    input,
  );
  if (actions.length > 0) return [tool, ...actions];
  const { url, path, file_path } = input;
  return textIn(url).includes("://")
    ? [tool, { kind: "fetch", url: textIn(url) }]
    : readUse(tool, textIn(path) || file_path);
}
