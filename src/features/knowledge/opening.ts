import { startOf } from "../../core/base/words.ts";
import type { EventKind } from "../../core/call/event.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame } from "../../core/operation/frame.ts";
import { allCorpora, type Corpus } from "./corpora.ts";
import { startIndexer } from "./indexer-link.ts";

const NAMED_LIMIT = 20;
/** For all descriptions together. */
const DESCRIBED_CHARACTERS = 400;

function mention({ name, definition: { description } }: Corpus, _at: number, all: Corpus[]): string {
  const room = Math.min(80, Math.floor(DESCRIBED_CHARACTERS / all.length));
  const brief = description.length > room ? `${startOf(description, room).trimEnd()}...` : description;
  return brief ? `${name} (${brief})` : name;
}

/** Names the corpora in one line, and has them brought up to date before the first search. */
export function openingNote(kind: EventKind, context: Context): Decision | undefined {
  const corpora = allCorpora(context);
  if (corpora.length === 0) return undefined;

  const more = corpora.length > NAMED_LIMIT ? `, and ${corpora.length - NAMED_LIMIT} more` : "";
  const list = corpora.slice(0, NAMED_LIMIT).map(mention).join(", ");
  return {
    context: frame("knowledge", `knowledge_search covers these knowledge bases: ${list}${more}.`),
    record: () => kind === "session-start" && startIndexer(context.project),
  };
}
