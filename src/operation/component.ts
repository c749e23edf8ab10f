import type { Review, Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TextIndex } from "../retrieval/text-index.ts";
import type { Context } from "./context.ts";
import type { EventKind, HookEvent, Outcome } from "./events.ts";
import type { Operation } from "./operation.ts";

export type HookHandler = (event: HookEvent, context: Context) => Promise<Outcome | undefined>;

export type Probes = Partial<Record<EventKind, string>>;

/** A subagent with an MCP server of its own, and the skill by which a person starts it. */
export interface Subagent {
  name: string;
  description: string;
  instructions: string;
  /** The server's `--mode`, and the folder in the state that the subagent must be able to read. */
  mode: string;
  reads: string;
  skill: { name: string; description: string; instructions: string };
}

/** What a feature offers to the ways in, apart from its hooks, which load by themselves to stay fast. */
export interface Feature {
  name: string;
  operations: Operation[];
  sections: Section[];
  /** Looks over the feature's own files under `.rutter/`. Their problems are warnings: a default stands in. */
  review?(context: Pick<Context, "project" | "resources">): Promise<Review>;
  /** Whether it has stored anything here, which the doctor then checks whether or not it is installed. */
  hasState?(project: Project): boolean;
  /** Makes its place in the state, at an install. */
  prepare?(context: Context): void;
  /** Takes out what the feature has wired outside any harness. */
  unwire?(project: Project): Promise<{ path: string; changes: string[] }[]>;
  subagents?(): Promise<Subagent[]>;
  /** Opens the feature's store, and gives the index whose vectors the service keeps up. */
  index?(context: Context): TextIndex;
  /** Work that it hands to `rutter-indexer --job NAME`. */
  jobs?: Record<string, (context: Context) => Promise<void>>;
  /** Checks the feature through. A probe is a prompt, command or path that a working hook has an answer to. */
  verify(context: Context): Promise<{ summary: string; probes: Probes }>;
}
