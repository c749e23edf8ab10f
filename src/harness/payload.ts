// What the harnesses' readers share. Each tool has fields of its own, and another server's tool may give the same names
// other types, so each field is checked as it is taken.
import { resolve } from "node:path";
import { workingFolder } from "../core/base/environment.ts";
import { shortHash } from "../core/base/short-hash.ts";
import type {
  EventDetails,
  EventKind,
  EventSource,
  HookEvent,
  Replacement,
  ShellEnding,
  ToolAction,
  ToolCall,
} from "../core/call/event.ts";
import { shellActionOf } from "../core/call/event.ts";
import type { Outcome } from "../core/decision/decision.ts";
import { holdsSecret } from "../core/secrets/redaction.ts";
import { commandLine } from "../core/shell/quoting.ts";
import { isAmong } from "../core/shell/table.ts";
import type { HookFormat, Output } from "./harness.ts";

export type Fields = Record<string, unknown>;

export const textIn = (value: unknown): string => (typeof value === "string" ? value : "");

export const cwdOf = ({ cwd }: Fields): string => textIn(cwd) || ".";

/** Where a call runs, from folders that each may be absent, or relative to the one before. */
export const folderAt = (...folders: unknown[]): string => resolve(workingFolder(), ...folders.map(textIn));

/** Some harnesses give an object as its JSON. */
export function fieldsIn(value: unknown): Fields {
  return Object(typeof value === "string" ? Bun.JSONL.parseChunk(value.replace(/[\r\n]/g, " ")).values[0] : value);
}

/** Redacted, two ids would be one. */
const storableId = (id: string): string => (holdsSecret(id) ? shortHash(id) : id);

/** With no session there is nothing to tie marks to, so the event stands alone. */
export const actorOf = (harness: string, session: unknown, agent?: unknown): string =>
  [harness, textIn(session) || crypto.randomUUID(), textIn(agent)]
    .filter(Boolean)
    .map(storableId)
    .join(":")
    .slice(0, 512);

/** Where a harness gives calls no id, the hook and the MCP server know one by what it asks. */
export const callIdFor = (tool: string, input: Fields): string =>
  shortHash(
    tool,
    JSON.stringify(
      Object.entries(input)
        .filter(([key]) => key !== "wait_for_previous")
        .sort(),
    ),
  );

/** How the prompts begin that a harness itself submits: finished tasks, other agents, hooks, timers and a held turn. */
const UNTYPED_PROMPT =
  /^\s*(?:<(?:[a-z]+[-_])*(?:notification|message|reminder|stdout|stderr|caveat)[\s>]|<(?:channel|tick)[\s>]|<<autonomous-loop|Stop hook feedback:|Rutter(?::| \())/;

export const isTyped = (prompt: string): boolean => prompt !== "" && !UNTYPED_PROMPT.test(prompt);

export const promptOf = (text: string, isSubagents = false): EventDetails => ({
  kind: "prompt",
  text,
  typedByPerson: !isSubagents && isTyped(text),
});

export const sessionStartOf = (source: unknown): EventDetails => ({
  kind: "session-start",
  cause: source === "resume" ? "resumed" : source === "clear" ? "cleared" : source === "compact" ? "compacted" : "new",
});

/** The consolidator has instructions of its own, which the write policy would only muddle. */
export const subagentStartOf = (type: unknown): EventDetails | undefined =>
  type === "rutter-consolidator" ? undefined : { kind: "subagent-start" };

/** A tool by the name that rules give it, and what it would do. */
export type ToolUse = [tool: string, ...actions: ToolAction[]];

export const TOOL_PREFIX = "mcp__rutter__";

export const shellUse = (command: unknown, inBackground: unknown): ToolUse => [
  "Bash",
  { kind: "shell", command: textIn(command), inBackground: inBackground === true },
];

export const readUse = (tool: string, ...paths: unknown[]): ToolUse => [
  tool,
  ...paths.filter(textIn).map((path) => ({ kind: "read" as const, path: textIn(path) })),
];

export const writeUse = (tool: string, path: unknown, change: string | Replacement[] | undefined): ToolUse =>
  textIn(path) ? [tool, { kind: "write", path: textIn(path), change }] : [tool];

export const delegateUse = (tool: string, task: unknown, type: unknown): ToolUse => [
  tool,
  { kind: "delegate", task: textIn(task), agentType: textIn(type) || "general-purpose" },
];

export const powerShellUse = (command: unknown): ToolUse => [
  "PowerShell",
  { kind: "like", command: commandLine(["pwsh", "-c", textIn(command)]) },
];

export const fetchUse = (...urls: unknown[]): ToolUse => [
  "WebFetch",
  ...urls.map((url) => ({ kind: "fetch" as const, url: textIn(url) })),
];

export const replacement = (from: unknown, to: unknown, everywhere?: unknown): Replacement => ({
  from: textIn(from),
  to: textIn(to),
  everywhere: everywhere === true,
});

/** A search reads the files whose lines it prints. */
export function searchUse(folder: unknown, glob: unknown, input: Fields, ignoresCase = input["-i"] === true): ToolUse {
  const root = textIn(folder) || ".";
  const around = ["-A", "-B", "-C", "context", "before", "after"].map((name) => Number(input[name]) || 0);
  const search = [
    ...["--hidden", `--context=${Math.max(...around)}`, `--regexp=${textIn(input.pattern)}`],
    ...(ignoresCase ? ["-i"] : []),
    ...(input.no_ignore === true ? ["--no-ignore"] : []),
    ...(input.fixed_strings === true ? ["-F"] : []),
    ...(textIn(input.type) ? [`--type=${input.type}`] : []),
    ...(textIn(glob) ? [`--glob=${glob}`] : []),
    ...["--", root],
  ];
  return ["Grep", { kind: "read", path: root + (textIn(glob) && `/${glob}`), search }];
}

/** `id` is the harness's own. Without one that its MCP client passes on, the server knows the call by what it asks. */
export function callOf([tool, ...actions]: ToolUse, input: Fields, id?: unknown, isIdShared = true): ToolCall {
  const own =
    tool.startsWith(TOOL_PREFIX) && ((isIdShared && textIn(id)) || callIdFor(tool.slice(TOOL_PREFIX.length), input));
  return { id: textIn(id) || undefined, tools: [tool], actions, input, serverId: own || undefined };
}

/** With no exit code, the command verifies nothing. */
export const shellEnding = (exitCode: number | undefined, output: string): ShellEnding => ({
  kind: exitCode ? "shell-failed" : "after-shell",
  exitCode,
  output,
});

/** Undefined after a tool that changes nothing. */
export function afterTool(call: ToolCall, ending: () => ShellEnding, created: string[] = []): EventDetails | undefined {
  if (shellActionOf(call)) return { ...ending(), call };
  return call.actions.some(({ kind }) => isAmong(kind, "write delete move"))
    ? { kind: "after-edit", call, created }
    : undefined;
}

/** A call's details may name a folder of its own. */
export type Details = EventDetails & { cwd?: string };

/** A harness's `read`. The folder is the payload's `cwd` and the agent the main one, unless its source says otherwise. */
export const reader =
  (
    detailsOf: (payload: Fields) => Details | undefined,
    sourceOf: (payload: Fields) => Partial<EventSource> & { actor: string },
  ): HookFormat["read"] =>
  (payload) => {
    const details = detailsOf(payload);
    return details && { agent: "main", cwd: cwdOf(payload), ...sourceOf(payload), ...details };
  };

export const pathsOf = ({ actions }: Pick<ToolCall, "actions">): string[] =>
  actions.flatMap((action) => ("path" in action ? action.path : []));

export const asJson = (fields: Fields): Output => {
  const stdout = JSON.stringify(fields);
  return stdout === "{}" ? {} : { stdout };
};

const REASON_LIMIT = 10_000;

/** The output that Claude Code began and Codex took up. Codex drops it whole if it has any other key. */
export function hookOutput({ kind }: HookEvent, hookEventName: string, { context, notice, stop }: Outcome): Output {
  const reason = stop?.reason.slice(0, REASON_LIMIT);
  if (kind === "turn-end" || kind === "subagent-end")
    return asJson({ systemMessage: notice, decision: stop && "block", reason });
  const specific = {
    hookEventName,
    permissionDecision: stop?.decision,
    permissionDecisionReason: reason,
    additionalContext: context,
  };
  return asJson({ systemMessage: notice, hookSpecificOutput: context || stop ? specific : undefined });
}

/** The events at which the model reads no more. */
export const isAnEnd = (kind: EventKind): boolean => kind === "before-compact" || kind.endsWith("-end");
