export interface Replacement {
  /** Undefined where the tool names the place some other way, as a notebook's cell. */
  from: string | undefined;
  to: string;
  everywhere: boolean;
}

/** What a tool call would do, for the tools that Rutter understands. */
export type ToolAction =
  | { kind: "shell"; command: string; inBackground?: boolean }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; change?: string | Replacement[] }
  | { kind: "fetch"; url: string }
  | { kind: "delegate"; task: string; agentType: string }
  | { kind: "unreadable"; why: string };

/** `other` is every tool that has no action. */
export type ToolKind = Exclude<ToolAction["kind"], "unreadable"> | "other";

export interface ToolPlace {
  cwd: string;
  /** Folders that the harness gives the agent for throwaway files. */
  scratchDirs: string[];
}

export interface ToolUse extends ToolPlace {
  /** As the harness names it. */
  tool: string;
  /** The same before and after the call. */
  callId: string | undefined;
}

interface ShellEnding extends ToolUse {
  command: string;
  /** How long it ran, without any wait for permission. */
  durationMs: number | undefined;
  /** Undefined when it was cut short, or the harness does not say. */
  exitCode: number | undefined;
}

/** A harness's hook payload, in terms that every harness shares. */
export type HookEvent = { cwd?: string } & (
  | { kind: "session-start"; cause: "new" | "resumed" | "cleared" | "compacted" }
  | { kind: "subagent-start"; agentType: string; turn: string }
  | { kind: "before-compact" | "session-end" }
  | {
      kind: "turn-end" | "subagent-end";
      cwd: string /** A hook has held this turn already. */;
      wasHeld: boolean;
      hasBackgroundWork: boolean;
    }
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | ({ kind: "before-tool"; isRutterTool: boolean; action: ToolAction | undefined; turn: string } & ToolUse)
  | ({ kind: "after-shell" /** False for one left running. */; hasEnded: boolean; output: string } & ShellEnding)
  | ({ kind: "shell-failed" /** Undefined when a person cut it short. */; error: string | undefined } & ShellEnding)
  | ({
      kind: "after-edit";
      path: string;
      created: boolean;
      lines: [first: number, last: number][];
      turn: string;
    } & ToolUse)
);

export type EventKind = HookEvent["kind"];
export type EventOf<Kind extends EventKind> = HookEvent & { kind: Kind };

/** Just enough of an unchecked payload to route it. */
export interface Glance extends ToolUse {
  event: EventKind | undefined;
  action: ToolAction | undefined;
  /** The tool's own arguments. */
  input: unknown;
  isRutterTool: boolean;
  actor: string;
  /** A subagent's type, or `main`. */
  agent: string;
  model: string | undefined;
  /** After a shell call: how long it ran. */
  durationMs: number | undefined;
}

/** There is no way to allow a call: that would skip the person's own permission prompts. */
export interface Outcome {
  /** Text for the model. */
  context?: string;
  /** A line for the person. */
  notice?: string;
  /** Stops a call. At the end of a turn, it holds the turn. */
  stop?: { decision: "deny" | "ask"; reason: string };
}

/** Whether a shell command may run Rutter itself, which must then be able to tell who called. */
export const mayRunRutter = (action: ToolAction | undefined): boolean =>
  action?.kind === "shell" && action.command.includes("rutter") && /rutter["']? +[a-z-]/.test(action.command);

/** From a call's end until its hook has started. */
const HOOK_DELAY_MS = 250;

/** In the hook after a shell call: about when that began. */
export const callBeganAt = (durationMs = 1000): number => Date.now() - durationMs - HOOK_DELAY_MS;
