import type { EventKind, HookEvent, ToolKind } from "../core/call/event.ts";
import type { Transcript } from "../core/call/transcript.ts";
import type { Outcome } from "../core/decision/decision.ts";
import type { Capacity } from "../core/decision/pipeline.ts";
import type { Subagent } from "../core/operation/component.ts";
import type { Checkouts } from "../core/project/checkouts.ts";
import type { Project } from "../core/project/project.ts";
import type { FileEdit } from "./file-edit.ts";
import type { Fields } from "./payload.ts";

/** A project, or with `isUsers` the home folder, for all of them. */
export type Site = Project & { isUsers?: boolean };

/** What an install asks for, in no harness's terms. */
export interface Wiring {
  executable: string;
  components: string[];
  events: EventKind[];
  /** The harness's own tools that the hook runs before. */
  tools: ToolKind[];
  /** Whether there is an MCP server. */
  serves: boolean;
  /** The subagents to ship, and the model for them. Without one, each keeps the model that it has. */
  subagents: Subagent[];
  model?: string;
  /** A folder outside the project in which the agent is to work, as it does in the project. */
  worktrees?: string;
  /** Tools to approve in advance, and tools whose approval to take back. */
  approve: string[];
  withdraw: string[];
  force: boolean;
  /** For Kiro: an agent's file to wire in place of the project's, and the format for hooks if it has none. */
  agent?: string;
  format?: "object" | "array";
}

export interface Plan {
  edits: FileEdit[];
  /** What the person should know, such as what `--force` dropped. */
  notes: string[];
  /** What a removal leaves in place, and why. */
  kept?: string[];
}

export interface Finding {
  level: "warn" | "fail";
  problem: string;
  fix: string;
}

/** What is installed, as the harness would run it. */
export interface Installed {
  hooks: { event: EventKind; command: string[] }[];
  server: string[] | undefined;
  /** Those outside the project that the agent may work in. Undefined where the harness has no such setting. */
  folders?: unknown[];
  findings: Finding[];
}

export interface Installer {
  /** Those that it has, if not all. */
  events?: EventKind[];
  /** `leaving` are the subagents of a component that is being removed while others stay. */
  planInstall(site: Site, wiring: Wiring, leaving?: Subagent[]): Plan;
  planUninstall(site: Site, approvable: string[], subagents: Subagent[]): Plan;
  inspect(site: Site): Installed;
  samplePayload(event: EventKind, cwd: string, probe: string): unknown;
}

export interface Output {
  stdout?: string;
  /** For a harness in which only exit code 2 refuses a call. */
  refusal?: string;
}

export interface HookFormat {
  /** Undefined for an event that Rutter has no use for. */
  read(payload: Fields): HookEvent | undefined;
  /** Where the session began, which holds wherever a call runs. A later one counts only if the first is in no project. */
  launchDirs(payload: Fields): string[];
  capacityAt(kind: EventKind, payload: Fields): Capacity;
  write(event: HookEvent, reply: Outcome, payload: Fields): Output;
}

export interface TranscriptReader {
  /** Those under the user's home that began in one of these folders, or below one. Only their first lines are read. */
  find(checkouts: Checkouts): Transcript[];
  /** Undefined for a file that is no transcript. `cwd` is for a format that does not say where its session began. */
  open(file: string, cwd?: string): Transcript | undefined;
}

export interface Harness {
  name: string;
  title: string;
  /** Where it keeps its settings in a project. */
  folder: string;
  /** What shows that a project uses it, where other programs share that folder. */
  sign?: string;
  usersFolder(): string;
  /** Its command, and the first release that has all that Rutter relies on. From `tooNew` on it works in another way. */
  program?: { name: string; oldest: string; tooNew?: string };
  hooks(): Promise<HookFormat>;
  /** Whether a payload bears its marks. */
  hasSent(payload: Fields): boolean;
  /** The folder that the session started in, where it tells its hooks and servers alike. */
  launchDir?(): string | undefined;
  /** It also runs the hooks that were installed for another harness. */
  runsOthersHooks?: boolean;
  /** The actor whose shell or server this process is, going by the environment. Only the harness's name, if that names no session. */
  ambientActor(): string | undefined;
  /** Where an MCP call's metadata has the id that the hook before it saw. */
  callIdKey?: string;
  /** The folder of notes that its agent has written for itself about this project, if there are any. */
  memoryFolder?(project: Project): Promise<string | undefined>;
  installer(): Promise<Installer>;
  transcripts?(): Promise<TranscriptReader>;
}
