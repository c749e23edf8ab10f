/** What a tool call would do, for the tools that Rutter understands. */
export type ToolAction =
  | { kind: "shell"; command: string }
  | { kind: "read" | "write"; path: string }
  | { kind: "fetch"; url: string }
  | { kind: "delegate"; task: string; agentType: string }
  | { kind: "unreadable"; why: string };

export type ToolKind = Exclude<ToolAction["kind"], "unreadable">;

export interface ToolPlace {
  cwd: string;
  /** Folders that the harness gives the agent for throwaway files. */
  scratchDirs: string[];
}

/** A harness's hook payload, in terms that every harness shares. */
export type HookEvent =
  | { kind: "session-start"; cause: "new" | "resumed" | "cleared" | "compacted" }
  | { kind: "subagent-start"; agentType: string; turn: string }
  | { kind: "before-compact" | "session-end" }
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | ({
      kind: "before-tool";
      callId: string | undefined;
      isRutterTool: boolean;
      action: ToolAction | undefined;
      turn: string;
    } & ToolPlace)
  | ({ kind: "after-shell"; command: string /** False for one left running. */; hasEnded: boolean } & ToolPlace)
  | ({ kind: "shell-failed"; command: string; error: string } & ToolPlace)
  | ({
      kind: "after-edit";
      path: string;
      created: boolean;
      lines: [first: number, last: number][];
      turn: string;
    } & ToolPlace);

export type EventKind = HookEvent["kind"];
export type EventOf<Kind extends EventKind> = HookEvent & { kind: Kind };

/** Just enough of an unchecked payload to route it. */
export interface Glance extends ToolPlace {
  event: EventKind | undefined;
  action: ToolAction | undefined;
}

/** There is no way to allow a call: that would skip the person's own permission prompts. */
export interface Outcome {
  /** Text for the model. */
  context?: string;
  /** A line for the person. */
  notice?: string;
  stop?: { decision: "deny" | "ask"; reason: string };
}
