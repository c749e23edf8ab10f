import type { Review, Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TextIndex } from "../retrieval/text-index.ts";
import type { Context } from "./context.ts";
import type { HookEvent, Outcome } from "./events.ts";
import type { Operation } from "./operation.ts";

export type HookHandler = (event: HookEvent, context: Context) => Promise<Outcome | undefined>;

/** What a feature offers to the ways in, apart from its hooks, which load by themselves to stay fast. */
export interface Feature {
  operations: Operation[];
  sections: Section[];
  /** Looks over the feature's own files under `.rutter/`. Their problems are warnings: a default stands in. */
  review(project: Project): Review;
  /** Opens the feature's store, and gives the index whose vectors the service keeps up. */
  index(context: Context): TextIndex;
  /** Checks the store through. `probe` is a prompt that a working hook answers, if there is one. */
  verify(context: Context): { summary: string; probe?: string };
}
