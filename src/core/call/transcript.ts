// An agent's past sessions, in terms that every harness shares. Their text is as it was recorded, and not redacted.

export type Step = {
  /** The harness's own, which a resumed or forked session repeats. */
  id: string;
  at: number;
  branch?: string;
  /** A subagent's id, where it was not the main agent. */
  subagent?: string;
} & (
  | { kind: "prompt"; text: string; typedByPerson: boolean }
  | { kind: "reply"; text: string }
  /** With no exit code, its end was not seen. A call that was refused is no step. */
  | { kind: "shell"; command: string; cwd: string; output: string; exitCode: number | undefined }
  /** By a file tool. The path is whole. */
  | { kind: "edit"; path: string }
);

export interface Transcript {
  harness: string;
  session: string;
  /** The folder that the session began in. */
  cwd: string;
  file: string;
  bytes: number;
  modifiedAt: number;
  /** In order, and read as they are asked for. `fromByte` passes over what a file of that size held, where the format allows. */
  steps(fromByte?: number): Iterable<Step>;
}
