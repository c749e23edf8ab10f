import type { Subagent } from "../core/operation/component.ts";
import type { EventKind, Glance, HookEvent, Outcome, ToolKind } from "../core/operation/events.ts";
import type { Project } from "../core/project/project.ts";
import type { Adapter } from "./adapted/adapter.ts";
import type { FileEdit } from "./file-edit.ts";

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

export interface HookFormat {
  /** Undefined for an event that Rutter has no use for. Throws on a malformed payload. */
  read(payload: unknown): { event: HookEvent; actor: string; agent?: string; model?: string } | undefined;
  write(event: HookEvent, outcome: Outcome): string;
}

export interface Harness {
  name: string;
  title: string;
  /** Where it keeps its settings, in a project and at home. */
  folder: string;
  /** For all but Claude Code, whose payloads are the common form that `glance` and `hooks` read. */
  adapter?(): Promise<Adapter>;
  glance(payload: unknown): Glance;
  hooks(): Promise<HookFormat>;
  /** The folder that the session started in, which holds even after the agent leaves it. */
  launchDir(): string | undefined;
  /** The actor whose shell or server this process is, going by the environment. Only the harness's name, if that names no session. */
  ambientActor(): string | undefined;
  /** The id that ties an MCP call to the hook before it. */
  callIdOf(meta: Record<string, unknown>, tool: string, input: Record<string, unknown>): Promise<string | undefined>;
  installer(): Promise<Installer>;
}
