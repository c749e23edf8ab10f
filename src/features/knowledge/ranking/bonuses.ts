import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Candidate } from "./candidates.ts";
import type { Phrase } from "./phrase.ts";
import type { Wanted } from "./wanted.ts";

/** More than all other signals together can give, so that it settles the order. */
export const DECISIVE = 20;
/** For defining a name that the query only mentions. A project's own signals count definitions' names already. */
const MENTIONED = { documents: 6, project: 1 };
const IN_PASSING = 3;

/** What a chunk earns by holding the phrase or the identifier as it was typed. */
function phraseBonus(
  { db }: KnowledgeIndex,
  { id, owner, role }: Candidate,
  phrase: Phrase,
  inProject: boolean,
): number {
  if (phrase.isOneWord && !phrase.isDistinctive) return 0;
  const reach = phrase.isOneWord ? 0 : 1;
  const sql = "SELECT id, body FROM passage WHERE id BETWEEN ? AND ? AND +owner = ?";
  const bodies = new Map(db.query(sql).values(id - reach, id + reach, owner) as [number, string][]);
  const corpusState = phrase.corpusState([id - 1, id, id + 1].map((near) => bodies.get(near) ?? ""));
  if (!corpusState) return 0;
  // "parse config" in a sentence is hardly `parse_config`.
  if (!phrase.isDistinctive || (corpusState === "words" && phrase.isOneWord)) return 1;
  // A changelog has a line for each change, and one who describes a change mostly wants its code.
  const isPassing = role === "changelog" || (role !== "source" && corpusState === "words" && phrase.terms.length < 5);
  if (inProject && isPassing && !phrase.isQuotation) return IN_PASSING;
  return corpusState === "literal" ? 2 * DECISIVE : DECISIVE;
}

function nameBonus({ defines, path }: Candidate, wanted: Wanted, inProject: boolean): number {
  if (wanted.file && (`/${path}`.endsWith(wanted.file) || wanted.file.endsWith(`/${path}`))) return 4 * DECISIVE;
  return (
    wanted.definedBy(defines, path) *
    (wanted.isOnlyName ? 3 * DECISIVE : MENTIONED[inProject ? "project" : "documents"])
  );
}

/** A definition beats the name's uses, and those beat its tests. `holdsAll` is whether it has all the query's words. */
export function bonusOf(
  index: KnowledgeIndex,
  candidate: Candidate,
  wanted: Wanted,
  holdsAll: boolean,
  inProject: boolean,
): number {
  const mayQuote = holdsAll || candidate.mayHoldPhrase || wanted.phrases.length > 1;
  const quoting = mayQuote
    ? wanted.phrases.reduce((sum, phrase) => sum + phraseBonus(index, candidate, phrase, inProject), 0)
    : 0;
  const isAside =
    candidate.isCode &&
    candidate.role !== "source" &&
    candidate.role !== "prose" &&
    !wanted.intent.roles.includes(candidate.role);
  const naming = nameBonus(candidate, wanted, inProject) * (isAside ? 0.6 : 1);
  // Not their sum, by which another type's method that mentions the name would pass its definition.
  return Math.max(naming, quoting) - (isAside ? 2 : 0);
}
