import type { EventKind, HookEvent, Outcome, ToolAction, ToolPlace } from "../operation/events.ts";
import type { Project } from "../project/project.ts";
import type { FileEdit } from "./file-edit.ts";

/** What an install asks for, in no harness's terms. */
export interface Wiring {
  executable: string;
  components: string[];
  events: EventKind[];
  /** Whether the hook runs before the harness's own tools, and whether there is an MCP server. */
  judgesTools: boolean;
  serves: boolean;
  /** Tools to approve in advance, and tools whose approval to take back. */
  approve: string[];
  withdraw: string[];
  force: boolean;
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
  planInstall(project: Project, wiring: Wiring): Plan;
  planUninstall(project: Project, approvable: string[]): Plan;
  inspect(project: Project): Installed;
  samplePayload(event: EventKind, cwd: string, probe: string): unknown;
}

export interface HookFormat {
  /** Undefined for an event that Rutter has no use for. Throws on a malformed payload. */
  read(payload: unknown): { event: HookEvent; actor: string } | undefined;
  write(event: HookEvent, outcome: Outcome): string;
}

export interface Harness {
  name: string;
  title: string;
  /** Just enough of an unchecked payload to route it. */
  glance(payload: unknown): ToolPlace & { isPrompt: boolean; comingAction: ToolAction | undefined };
  hooks(): Promise<HookFormat>;
  /** The folder that the session started in, which holds even after the agent leaves it. */
  launchDir(): string | undefined;
  /** The actor whose shell or server this process is, going by the environment. */
  ambientActor(): string | undefined;
  /** The id that ties an MCP call to the hook before it. */
  callIdOf(meta: Record<string, unknown>): string | undefined;
  installer(): Promise<Installer>;
}
