// OpenAI's models edit by patch, in whichever harness. Each file in one is an action of the same call.

import type { ToolCall } from "../core/call/event.ts";
import type { ToolUse } from "./payload.ts";
import { replacement, writeUse } from "./payload.ts";

const side = (lines: string[], left: string): string =>
  lines
    .filter((line) => !line.startsWith(left))
    .map((line) => line.slice(1))
    .join("\n");

function usesFor(verb: string, path: string, body: string[]): ToolUse[] {
  if (verb === "Delete") return [["Bash", { kind: "delete", path }]];
  const lines = body.filter((line) => !line.startsWith("***"));
  if (verb === "Add") return [writeUse("Write", path, `${side(lines, "-")}\n`)];
  const hunks = lines
    .join("\n")
    .split(/^@@.*\n?/m)
    .filter((hunk) => hunk.trim())
    .map((hunk) => hunk.replace(/\n$/, "").split("\n"));
  const to = body[0]?.match(/^\*\*\* Move to: (.+)/)?.[1]?.trim();
  const edit = writeUse(
    "MultiEdit",
    to ?? path,
    hunks.map((hunk) => replacement(side(hunk, "+"), side(hunk, "-"))),
  );
  return to ? [["Bash", { kind: "move", path, to }], edit] : [edit];
}

export function readPatch(patch: string): Pick<ToolCall, "tools" | "actions"> {
  const files: [verb: string, path: string, body: string[]][] = [];
  for (const line of patch.split(/\r?\n/)) {
    // Codex takes an indented heading too, except where the space makes it a line of context.
    const heading = files.at(-1)?.[0] === "Update" && line.startsWith(" ") ? line : line.trim();
    const [, verb, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(heading) ?? [];
    if (heading.startsWith("*** End Patch")) break;
    if (verb && path) files.push([verb, path.trim(), []]);
    else files.at(-1)?.[2].push(line);
  }
  const uses = files.flatMap((file) => usesFor(...file));
  return { tools: [...new Set(uses.map(([tool]) => tool))], actions: uses.flatMap(([, ...actions]) => actions) };
}

export const addedBy = ({ actions }: Pick<ToolCall, "actions">): string[] =>
  actions.flatMap((one) => (one.kind === "write" && typeof one.change === "string" ? one.path : []));
