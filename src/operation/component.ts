import type { Review, Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TextIndex } from "../retrieval/text-index.ts";
import type { Context } from "./context.ts";
import type { EventKind, HookEvent, Outcome } from "./events.ts";
import type { Operation } from "./operation.ts";

export type HookHandler = (event: HookEvent, context: Context) => Promise<Outcome | undefined>;

export type Probes = Partial<Record<EventKind, string>>;

/** What a feature offers to the ways in, apart from its hooks, which load by themselves to stay fast. */
export interface Feature {
  name: string;
  operations: Operation[];
  sections: Section[];
  /** Looks over the feature's own files under `.rutter/`. Their problems are warnings: a default stands in. */
  review?(project: Project): Review;
  /** Opens the feature's store, and gives the index whose vectors the service keeps up. */
  index?(context: Context): TextIndex;
  /** Work that it hands to `rutter-indexer --job NAME`. */
  jobs?: Record<string, (context: Context) => Promise<void>>;
  /** Checks the feature through. A probe is a prompt, command or path that a working hook has an answer to. */
  verify(context: Context): Promise<{ summary: string; probes: Probes }>;
}
