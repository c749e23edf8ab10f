// Codex edits by patch. Each file in one is the call that another harness's file tool would make.
import { asShell, type Fields } from "../adapted/adapter.ts";

const side = (lines: string[], left: string): string =>
  lines
    .filter((line) => !line.startsWith(left))
    .map((line) => line.slice(1))
    .join("\n");

function callsFor(verb: string, path: string, body: string[]): Fields[] {
  if (verb === "Delete") return [asShell("rm", "--", path)];
  const lines = body.filter((line) => !line.startsWith("***"));
  if (verb === "Add")
    return [
      {
        tool_name: "Write",
        tool_input: { file_path: path, content: `${side(lines, "-")}\n` },
        tool_response: { type: "create" },
      },
    ];
  const hunks = lines
    .join("\n")
    .split(/^@@.*\n?/m)
    .filter((hunk) => hunk.trim())
    .map((hunk) => hunk.replace(/\n$/, "").split("\n"));
  const edits = hunks.map((hunk) => ({ old_string: side(hunk, "+"), new_string: side(hunk, "-") }));
  const target = body[0]?.match(/^\*\*\* Move to: (.+)/)?.[1]?.trim();
  const edit = { tool_name: "MultiEdit", tool_input: { file_path: target ?? path, edits } };
  return target ? [asShell("mv", "--", path, target), edit] : [edit];
}

export function callsIn(patch: string): Fields[] {
  const files: [verb: string, path: string, body: string[]][] = [];
  for (const line of patch.split(/\r?\n/)) {
    // Codex takes an indented heading too, except where the space makes it a line of context.
    const heading = files.at(-1)?.[0] === "Update" && line.startsWith(" ") ? line : line.trim();
    const [, verb, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(heading) ?? [];
    if (heading.startsWith("*** End Patch")) break;
    if (verb && path) files.push([verb, path.trim(), []]);
    else files.at(-1)?.[2].push(line);
  }
  return files.flatMap((file) => callsFor(...file));
}
