import type { EventKind } from "../call/event.ts";
import type { Decider } from "../decision/decision.ts";
import type { Review, Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TextIndex } from "../retrieval/text-index.ts";
import type { DurableStore } from "../store/durable.ts";
import type { Inventory } from "../store/inventory.ts";
import type { Scratch } from "../store/scratch.ts";
import type { Context } from "./context.ts";
import type { Operation } from "./operation.ts";
import type { Overview } from "./overview.ts";

/** A feature's `index.ts`, the only way in to it. Every hook loads that, so the rest is loaded when it is asked for. */
export interface FeatureIndex {
  deciders: Decider[];
  load(): Promise<{ feature: Feature }>;
}

export type Probes = Partial<Record<EventKind, string>>;

interface Guide {
  name: string;
  description: string;
  instructions: string;
}

export type Ability = "read" | "write" | "shell" | "web";

export interface Subagent extends Guide {
  /** Which of the harness's own tools it gets. */
  abilities?: Ability[];
  /** Which of Rutter's; by default, all. */
  tools?: string[];
  /** In place of those, an MCP server of its own, by its `--mode`. */
  server?: { mode: string };
  /** By which a person starts it. */
  skill?: Guide;
}

/** What a feature offers to the ways in, apart from its hooks. */
export interface Feature {
  name: string;
  operations: Operation[];
  sections: Section[];
  store: DurableStore;
  /** Databases of its own that no backup holds. */
  expendable?: Inventory["expendable"];
  /** All else that it keeps in the state. */
  scratch?: Scratch[];
  /** Before a backup: takes in what waits outside its store, and drops what has run out. */
  tidy?(context: Context): void;
  /** Builds again what it derives from its store or from files, and says what it found wrong. */
  rebuild?(context: Context): Promise<string | undefined>;
  /** Once its store has been replaced: brings it into line with the project, and says what it had to change. */
  afterRestore?(context: Context): string | undefined;
  /** Makes a store that has lost rows agree with itself, and says what a person should look at. */
  afterLoss?(context: Context): string | undefined;
  /** Adds to a store that has lost writes what a backup still has, and keeps what was written since. */
  takeMissing?(backup: Context, context: Context): Promise<void>;
  /** Looks over the feature's own files under `.rutter/`. Their problems are warnings: a default stands in. */
  review?(context: Pick<Context, "project" | "resources" | "isLooking">): Promise<Review>;
  /** Its part of `rutter status`. It must be quick however much is stored, and must start nothing. */
  overview(context: Context): Promise<Overview>;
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
