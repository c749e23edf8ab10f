import { shortHash } from "../base/short-hash.ts";

export interface Replacement {
  /** Undefined where the tool names the place some other way, as a notebook's cell. */
  from: string | undefined;
  to: string;
  everywhere: boolean;
}

/** What a tool call would do, for the tools that Rutter understands. */
export type ToolAction =
  | { kind: "shell"; command: string; inBackground?: boolean }
  /** It does what this command would, in a tool whose end tells nothing of how the command ended. */
  | { kind: "like"; command: string }
  | { kind: "read"; path: string /** For a search: the arguments with which ripgrep would do it. */; search?: string[] }
  | { kind: "write"; path: string; change?: string | Replacement[] }
  | { kind: "delete"; path: string }
  | { kind: "move"; path: string; to: string }
  | { kind: "fetch"; url: string }
  | { kind: "delegate"; task: string; agentType: string }
  | { kind: "unreadable"; why: string };

/** What a hook can be installed for. `other` is every tool. */
export type ToolKind = "shell" | "read" | "write" | "fetch" | "delegate" | "other";

export interface ToolCall {
  /** The harness's own, the same before and after the call. */
  id?: string;
  /** What rules call the tool, in every harness. A patch may stand for several. */
  tools: string[];
  /** A patch has one for each file. */
  actions: ToolAction[];
  /** The tool's own arguments. */
  input: unknown;
  /** For one of Rutter's own tools: the id by which its server will know the call. */
  serverId?: string;
  /** It may run, and no hook tell of its end. */
  mayEndUnseen?: boolean;
}

export interface ToolPlace {
  /** Paths are resolved from here. It does not choose the project. */
  cwd: string;
  /** Folders that the harness gives the agent for throwaway files. */
  scratchDirs?: string[];
}

export interface EventSource extends ToolPlace {
  actor: string;
  /** A subagent's type, or `main`. */
  agent?: string;
  model?: string;
  /** Where the harness names its turns. */
  turn?: string;
}

export interface ShellEnding {
  /** `after-shell` also where the harness does not say how it ended. */
  kind: "after-shell" | "shell-failed";
  output: string;
  /** Undefined when it was cut short or left running, or the harness does not say. */
  exitCode: number | undefined;
  isRunning?: boolean;
  /** How long it ran, without any wait for permission. */
  durationMs?: number;
}

export type EventDetails =
  | { kind: "session-start"; cause: "new" | "resumed" | "cleared" | "compacted" }
  | { kind: "subagent-start" }
  | { kind: "before-compact" | "session-end" }
  | {
      kind: "turn-end" | "subagent-end" /** A hook has held this turn already. */;
      wasHeld: boolean;
      hasBackgroundWork?: boolean;
    }
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | { kind: "before-tool"; call: ToolCall }
  | ({ call: ToolCall } & ShellEnding)
  | {
      kind: "after-edit";
      call: ToolCall /** The paths, as the call gave them. */;
      created: string[];
      lines?: [first: number, last: number][];
    };

/** A harness's hook payload, in terms that every harness shares. */
export type HookEvent = EventSource & EventDetails;

export type EventKind = HookEvent["kind"];

export type EventOf<Kind extends EventKind> = HookEvent & { kind: Kind };

export const shellActionOf = ({ actions }: ToolCall): (ToolAction & { kind: "shell" }) | undefined =>
  actions.find((action) => action.kind === "shell");

/** Empty unless it is a shell's. */
export const commandOf = (call: ToolCall): string => shellActionOf(call)?.command ?? "";

/** Equal for calls that ask the same. The words that an agent describes a call with change from one try to the next. */
export function fingerprintOf({ tools, input }: ToolCall): string {
  const { description: _, ...fields } = Object(input);
  return shortHash(tools.join(), JSON.stringify(fields));
}

/** For a command that no harness has sent. */
export const shellEvent = (command: string, source: EventSource): EventOf<"before-tool"> => ({
  ...source,
  kind: "before-tool",
  call: { tools: [], actions: [{ kind: "shell", command }], input: { command } },
});
