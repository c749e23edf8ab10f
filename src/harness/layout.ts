import type { EventKind } from "../core/call/event.ts";
import type { Finding, Plan, Wiring } from "./harness.ts";
import type { JsonPath } from "./json-text.ts";
import type { Fields } from "./payload.ts";
import type { SettingsFile } from "./settings-file.ts";
import type { SubagentForm } from "./shipped.ts";

/** An MCP server to write, or with no command to take out. */
export interface Server extends Pick<Wiring, "approve" | "withdraw" | "worktrees"> {
  command: string[] | undefined;
  /** Those that go beside it, by the subagent that each is for. */
  subagentServers: Record<string, string[]>;
}

/** Where a harness keeps its settings, and in what shape. Files are named from its own folder. */
export interface Layout {
  allowsComments?: boolean;
  events: Partial<Record<EventKind, string>>;
  hooksFile: string;
  /** What the hooks file must hold besides. */
  version?: string | number;
  /** The list that a hook goes in, and its entry there. */
  hook(event: string, command: string, seconds: number, file: SettingsFile, wiring: Wiring): [JsonPath, Fields];
  serverFile: string;
  /** Where it has another name in the user's folder. */
  usersServerFile?: string;
  /** For a server file that is not JSON. */
  text?: {
    edit(path: string, server: Server, usersFolder: string): Plan;
    command(path: string): string[] | undefined;
    folders(path: string): unknown[];
  };
  serverArgs?: string[];
  /** The list of approved tools, and how it names one. */
  approvals?: { path: JsonPath; prefix: string };
  /** In the server's file, the list of folders outside the project that the agent may work in. */
  folders?: JsonPath;
  subagents: SubagentForm;
  /** A subagent's file cannot declare a server, so that goes beside the main one. */
  sharesServers?: boolean;
  /** Settings that switch the hooks or the server off. */
  findings?(folder: string, usersFolder: string): Finding[];
  notes(wiring: Wiring): string[];
  /** A payload of its own for the doctor, without the event's name. */
  sample(event: EventKind, probe: string): Fields;
}
