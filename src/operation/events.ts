/** What a tool call would do, for the tools that guards understand. */
export type ToolAction =
  | { kind: "shell"; command: string }
  | { kind: "read" | "write"; path: string }
  | { kind: "fetch"; url: string }
  | { kind: "unreadable"; why: string };

export interface ToolPlace {
  cwd: string;
  /** Folders that the harness gives the agent for throwaway files. */
  scratchDirs: string[];
}

/** A harness's hook payload, in terms that every harness shares. */
export type HookEvent =
  | { kind: "session-start" /** The model no longer has what it was shown. */; forgot: boolean }
  | { kind: "subagent-start" }
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | ({
      kind: "before-tool";
      callId: string | undefined;
      isRutterTool: boolean;
      action: ToolAction | undefined;
    } & ToolPlace)
  | ({
      kind: "after-edit";
      path: string;
      created: boolean;
      lines: [first: number, last: number][];
      turn: string;
    } & ToolPlace);

export type EventKind = HookEvent["kind"];

/** There is no way to allow a call: that would skip the person's own permission prompts. */
export interface Outcome {
  /** Text for the model. */
  context?: string;
  /** A line for the person. */
  notice?: string;
  stop?: { decision: "deny" | "ask"; reason: string };
}
