// The few dozen chunks that are worth scoring: the best by words, the nearest by meaning, and those that may hold
// the phrase or define the name.

import type { Neighbours } from "../../../core/retrieval/neighbours.ts";
import { fewPerOwner, spread } from "../../../core/retrieval/spread.ts";
import type { Passage, SearchFilter } from "../../../core/retrieval/text-index.ts";
import type { TextQuery } from "../../../core/retrieval/text-query.ts";
import { asInt8, cosine } from "../../../core/retrieval/vector-math.ts";
import { scalar } from "../../../core/store/database.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Role } from "../roles.ts";
import type { Phrase } from "./phrase.ts";
import type { Wanted } from "./wanted.ts";

/** Index entries that a query may read, which keeps a large corpus nearly as quick as a small one. */
const ENTRY_BUDGET = 1500;
/** Ranking costs the text index a lookup for each match. Past this many it takes some that hold every word, in any order. */
const RANKED_UP_TO = 8000;
const EXACT_DEPTH = 20;
const PHRASE_CHECKS = 400;
/** sqlite-vec's cost is the vectors times the neighbours asked for. This bounds that product. */
const NEIGHBOUR_BUDGET = 1_500_000;

export interface Meaning {
  vector: Float32Array;
  /** False for a string of letters that is no word. */
  isLegible: boolean;
  neighbours: Neighbours[];
  unrelatedBelow: number;
}

interface Located {
  id: number;
  owner: number;
  view: number;
  path: string;
  role: Role;
  isCode: boolean;
  defines: string[];
  /** Undefined while it has no vector. */
  cosine: number | undefined;
}

export interface Candidate extends Located, Passage {
  /** The text index found the phrase's terms side by side in it. */
  mayHoldPhrase: boolean;
}

type Row = [
  id: number,
  owner: number,
  view: number,
  path: string,
  role: Role,
  isCode: number,
  defines: string,
  Uint8Array | null,
];

const areAllCommon = ({ frequencies }: TextQuery): boolean =>
  frequencies.size > 0 && Math.min(...frequencies.values()) > RANKED_UP_TO;

function unranked(
  { db }: KnowledgeIndex,
  phrases: string[],
  operator: "AND" | "OR",
  limit: number,
  scope: SearchFilter,
): number[] {
  if (phrases.length === 0) return [];
  const sql = `SELECT found FROM (SELECT rowid AS found FROM passage_text(?)) WHERE ${scope ?? 1} LIMIT ?`;
  const expression = phrases.map((phrase) => `"${phrase}"`).join(` ${operator} `);
  return db.query(sql).values(expression, limit).flat() as number[];
}

function phraseMatches(index: KnowledgeIndex, words: TextQuery, phrase: Phrase, scope: SearchFilter): number[] {
  const { db, text } = index;
  if (phrase.terms.length === 0) {
    // Stop words and symbols are in no index, so this rare query reads the text itself.
    const sql = `SELECT id AS found FROM passage WHERE instr(lower(body), lower(?)) AND ${scope ?? 1} LIMIT ?`;
    return phrase.isDistinctive ? (db.query(sql).values(phrase.literal, EXACT_DEPTH).flat() as number[]) : [];
  }
  const isAbsent = (term: string): boolean => words.rarities.has(term) && !words.frequencies.has(term);
  const lookups = phrase.lookups.filter((terms) => !terms.some(isAbsent)).map((terms) => terms.join(" "));
  const limit = phrase.isDistinctive ? PHRASE_CHECKS : EXACT_DEPTH;
  const found = areAllCommon(words) ? unranked(index, lookups, "OR", limit, scope) : text.match(lookups, limit, scope);
  // For the same reason, among many matches only the text can tell which has the phrase itself.
  const holdsPhrase = (id: number): boolean =>
    phrase.corpusState(["", scalar<string>(db, "SELECT body FROM passage WHERE id = ?", id) ?? ""]) !== undefined;
  const further = found.slice(EXACT_DEPTH).values().filter(holdsPhrase).take(EXACT_DEPTH);
  return [...found.slice(0, EXACT_DEPTH), ...further];
}

export function candidatesFor(
  index: KnowledgeIndex,
  views: number[],
  { words, wanted, meaning }: { words: TextQuery; wanted: Wanted; meaning: Meaning | undefined },
  depth: number,
  /** More chunks, given the files of those that were found. */
  further: (documents: number[]) => number[],
): Candidate[] {
  const inViews = `view IN (${views.join()})`;
  const isEveryView = scalar(index.db, "SELECT count(*) FROM view") === views.length;
  const scope = isEveryView
    ? undefined
    : `EXISTS (SELECT 1 FROM chunk CROSS JOIN file USING (document) WHERE chunk.id = found AND +${inViews})`;
  const known = new Map<number, Located>();

  function locate(ids: number[]): Located[] {
    const sql = `SELECT chunk.id, document, view, file.path, role, is_code, defines, vector.bytes
      FROM json_each(?) AS asked CROSS JOIN chunk ON chunk.id = asked.value CROSS JOIN file USING (document)
      CROSS JOIN document ON document.id = chunk.document LEFT JOIN vector ON vector.digest = chunk.digest WHERE +${inViews}`;
    const rows = index.db.query(sql).values(JSON.stringify(ids.filter((id) => !known.has(id)))) as Row[];
    for (const [id, owner, view, path, role, isCode, defines, bytes] of rows) {
      const closeness = meaning && bytes ? cosine(meaning.vector, asInt8(bytes)) : undefined;
      known.set(id, {
        id,
        owner,
        view,
        path,
        role,
        isCode: isCode > 0,
        defines: defines.split(" "),
        cosine: closeness,
      });
    }
    return ids.flatMap((id) => known.get(id) ?? []);
  }

  function nearestIn(neighbours: Neighbours, { vector }: Meaning): Located[] {
    const count = Math.round(Math.max(0.75 * depth, Math.min(1.5 * depth, NEIGHBOUR_BUDGET / neighbours.size)));
    for (let round = 1; ; round++) {
      const ids = neighbours.nearest(vector, Math.min(4096, count * round ** 3));
      const found = locate(ids);
      for (const id of ids) if (!known.has(id)) neighbours.forget(id);
      if (found.length >= 0.75 * Math.min(count, ids.length)) return found;
    }
  }

  const near = meaning?.neighbours.flatMap((neighbours) => nearestIn(neighbours, meaning)) ?? [];
  const byMeaning = fewPerOwner(near.sort((a, b) => (b.cosine ?? 0) - (a.cosine ?? 0))).slice(0, 0.6 * depth);
  const holders = (limit: number): number[] => {
    const some = areAllCommon(words) ? unranked(index, [...words.frequencies.keys()], "AND", limit, scope) : [];
    return some.length > 0 ? some : words.candidates(limit, ENTRY_BUDGET, scope);
  };
  // Asked for in excess once, since a deeper list costs the text index little more than a short one.
  const leading = holders(6 * depth);
  const matches = (limit: number): number[] => (limit <= 6 * depth ? leading.slice(0, limit) : holders(limit));
  const byWords = spread(depth, matches, locate);
  const byPhrase = wanted.phrases.flatMap((phrase) => phraseMatches(index, words, phrase, scope));
  const byName = wanted.nameTerms.flatMap((term) => index.text.match([term], 2 * EXACT_DEPTH, scope));

  const found = [...byMeaning, ...byWords, ...locate([...byPhrase, ...byName])];
  const chosen = new Set([...found, ...locate(further(found.map(({ owner }) => owner)))].map(({ id }) => id));
  return index.text.passages([...chosen]).map((passage) => ({
    ...passage,
    ...(known.get(passage.id) as Located),
    mayHoldPhrase: byPhrase.includes(passage.id),
  }));
}
