/** A harness's hook payload, in terms that every harness shares. */
export type HookEvent =
  | { kind: "session-start" /** The model no longer has what it was shown. */; forgot: boolean }
  | { kind: "subagent-start" }
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | { kind: "before-tool"; callId: string | undefined; isRutterTool: boolean };

export type EventKind = HookEvent["kind"];

export interface Outcome {
  /** Text for the model. */
  context?: string;
  /** A line for the person. */
  notice?: string;
}
