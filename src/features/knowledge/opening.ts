import { startOf } from "../../core/base/words.ts";
import type { EventKind } from "../../core/call/event.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame } from "../../core/operation/frame.ts";
import { allCorpora } from "./corpora.ts";
import { basesOn } from "./history/bases.ts";
import { startIndexer } from "./indexer-link.ts";

const NAMED_LIMIT = 20;
/** For all descriptions together. */
const DESCRIBED_CHARACTERS = 400;
/** In the service the indexer waits, so that it does not compete with the session's start. */
const DELAY_MS = 200;

type Described = { name: string; description: string };

function mention({ name, description }: Described, _at: number, all: Described[]): string {
  const room = Math.min(80, Math.floor(DESCRIBED_CHARACTERS / all.length));
  const brief = description.length > room ? `${startOf(description, room).trimEnd()}...` : description;
  return brief ? `${name} (${brief})` : name;
}

/** Names the knowledge bases in one line, and has them brought up to date before the first search. */
export function openingNote(kind: EventKind, context: Context): Decision | undefined {
  const { project } = context;
  const [corpora, past] = [allCorpora(context), basesOn(project)];
  const all = [...past, ...corpora.map(({ name, definition }) => ({ name, description: definition.description }))];
  if (all.length === 0) return undefined;

  const more = all.length > NAMED_LIMIT ? `, and ${all.length - NAMED_LIMIT} more` : "";
  const list = all.slice(0, NAMED_LIMIT).map(mention).join(", ");
  return {
    context: frame("knowledge", `knowledge_search covers these knowledge bases: ${list}${more}.`),
    record() {
      if (kind !== "session-start") return;
      if (corpora.length > 0 && context.resources.isKept) setTimeout(() => startIndexer(project), DELAY_MS).unref();
      else if (corpora.length > 0) startIndexer(project);
      if (past.length > 0) startIndexer(project, "history");
    },
  };
}

/** The session is taken in now, since the agent may prune its transcript before another begins. */
export const closingWork = ({ project }: Context): Decision | undefined =>
  basesOn(project).length > 0 ? { record: () => startIndexer(project, "history") } : undefined;
