// Ranks the past by its words. It has no vectors: most of it is never asked for, and embedding it would take minutes.

import type { Context } from "../../../core/operation/context.ts";
import { isIdentifier, termsOf } from "../../../core/retrieval/terms.ts";
import { TextQuery } from "../../../core/retrieval/text-query.ts";
import { scalar, snapshot } from "../../../core/store/database.ts";
import { chunkSignals } from "../ranking/signals.ts";
import { Wanted } from "../ranking/wanted.ts";
import type { Result } from "../results.ts";
import type { Condition } from "../status.ts";
import type { HistoryBase } from "./bases.ts";
import { Question } from "./question.ts";
import { historyCondition } from "./status.ts";
import { type Entry, type HistoryStore, type StoredEntry, withHistory } from "./store.ts";
import { freshen } from "./upkeep.ts";

const DEPTH = 300;
const ENTRY_BUDGET = 30_000;
const PHRASE_DEPTH = 100;
const WEIGHTS = { words: 2, coverage: 3, wordPairs: 1.5, threadCoverage: 1, phrase: 4, reason: 0.5 };
/** A reason is found in what was said. A command repeats the names in it, and explains nothing. */
const ROLE_BONUS: Record<Entry["role"], number> = { prompt: 0.5, reply: 0.5, commit: 0.7, command: 0, edit: 0 };
/** A session's second passage must be this much better than another's first to come before it. */
const REPEAT_DISCOUNT = 0.8;
const KEY_LENGTH = 12;
/** A verb of change says little beside what was changed. */
const VERB_RARITY = 0.25;

export interface PastHit {
  result: Result;
  /** The share of the query's words, by their rarity here, that any text holds. */
  coverageOf(text: string): number;
}

interface Scored {
  entry: StoredEntry;
  body: string;
  score: number;
}

function coverageIn(words: TextQuery): (terms: Iterable<string>) => number {
  const weights = [...words.rarities].filter(([term]) => !isIdentifier(term));
  const mass = weights.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  return (terms) => {
    const held = new Set(terms);
    return weights.reduce((sum, [term, weight]) => sum + (held.has(term) ? weight : 0), 0) / mass;
  };
}

/** The turn that is asking would otherwise be its own best answer. */
function isAskingIn({ db }: HistoryStore, actor: string): (entry: Entry) => boolean {
  const session = actor.split(":")[1] ?? "";
  const since = scalar<number>(db, "SELECT max(at) FROM entry WHERE thread = ? AND role = 'prompt'", session) ?? 0;
  return ({ thread, at }) => thread === session && at >= since;
}

function scoredIn(store: HistoryStore, words: TextQuery, question: Question, actor: string): Scored[] {
  const phrases = new Wanted(question.subject).phrases.filter(({ isDistinctive }) => isDistinctive);
  const lookups = phrases.flatMap(({ lookups }) => lookups).map((terms) => terms.join(" "));
  const ids = [
    ...words.candidates(DEPTH, ENTRY_BUDGET, undefined),
    ...store.text.match(lookups, PHRASE_DEPTH, undefined),
  ];
  const passages = store.text.passages(ids).map((one) => ({ ...one, terms: question.inOwnWords(one.terms) }));
  const owners = JSON.stringify(passages.map(({ owner }) => owner));
  const entries = new Map(store.entries("id IN (SELECT value FROM json_each(?))", owners).map((one) => [one.id, one]));
  const [matchOf, coverage, isAsking] = [chunkSignals(words), coverageIn(words), isAskingIn(store, actor)];
  const found = passages
    .map((passage) => ({ passage, entry: entries.get(passage.owner) as StoredEntry }))
    .filter(({ entry }) => !isAsking(entry));
  return [...Map.groupBy(found, ({ entry }) => entry.thread).values()].flatMap((thread) => {
    const threadCoverage = coverage(thread.flatMap(({ passage }) => passage.terms));
    return thread.map(({ passage, entry }) => {
      const bodyAt = (id: number): string =>
        scalar<string>(store.db, "SELECT body FROM passage WHERE id = ? AND +owner = ?", id, entry.id) ?? "";
      const { chunkWords, wordPairs } = matchOf(passage);
      const [own, body] = [coverage(passage.terms), bodyAt(passage.id)];
      const around = own > 0.4 && phrases.length > 0 ? [-1, 0, 1].map((step) => bodyAt(passage.id + step)) : undefined;
      const isQuoted = around && phrases.some((phrase) => phrase.corpusState(around));
      const score =
        WEIGHTS.words * Math.min(1.3, chunkWords) +
        WEIGHTS.coverage * own +
        WEIGHTS.wordPairs * Math.min(1, wordPairs) +
        WEIGHTS.threadCoverage * threadCoverage +
        (isQuoted ? WEIGHTS.phrase : 0) +
        (question.isAnsweredBy(body) ? WEIGHTS.reason : 0) +
        ROLE_BONUS[entry.role] * (question.asksWhy ? 2 : 1);
      return { entry, body, score };
    });
  });
}

const bestFirst = (a: Scored, b: Scored): number => b.score - a.score || b.entry.at - a.entry.at;

/** At most two of a session, one of an entry, and one of any text. */
function varied(scored: Scored[]): Scored[] {
  const seen = new Set<string | number>();
  const distinct = scored.sort(bestFirst).filter(({ entry, body }) => {
    const isNew = !seen.has(entry.id) && !seen.has(body);
    seen.add(entry.id).add(body);
    return isNew;
  });
  return [...Map.groupBy(distinct, ({ entry }) => entry.thread).values()]
    .flatMap((own) => own.slice(0, 2).map((one, at) => ({ ...one, score: one.score - at * REPEAT_DISCOUNT })))
    .sort(bestFirst);
}

export const openCommand = ({ key }: Pick<Entry, "key">): string => `rutter knowledge show ${key.slice(0, KEY_LENGTH)}`;

function resultOf({ name }: HistoryBase, { entry, body, score }: Scored): Result {
  const snippet = body.trim();
  const start_line = entry.text.slice(0, Math.max(0, entry.text.indexOf(snippet))).split("\n").length;
  return {
    knowledge_base: name,
    path: entry.thread,
    file: entry.thread,
    start_line,
    end_line: start_line + snippet.split("\n").length - 1,
    heading: start_line > 1 ? (entry.text.split("\n", 1)[0]?.slice(0, 100).toWellFormed() ?? null) : null,
    snippet,
    truncated: false,
    redacted: false,
    score: Number(score.toFixed(2)),
    stale: false,
    date: new Date(entry.at).toISOString(),
    branch: entry.branch,
    agent: entry.agent,
    role: entry.role,
    open: openCommand(entry),
  };
}

function searchIn(context: Context, base: HistoryBase, question: Question, limit: number): Promise<PastHit[]> {
  return withHistory(context.project, base, (store) =>
    snapshot(store.db, () => {
      const words = new TextQuery(question.subject, store.text, store.text.size());
      for (const verb of question.verbs.values())
        words.rarities.set(verb, Math.min(VERB_RARITY, words.rarities.get(verb) ?? 0));
      const coverage = coverageIn(words);
      return varied(scoredIn(store, words, question, context.actor))
        .slice(0, limit)
        .map((one) => ({
          result: resultOf(base, one),
          coverageOf: (text: string) => coverage(question.inOwnWords(termsOf(text))),
        }));
    }),
  );
}

export async function searchPast(
  context: Context,
  bases: HistoryBase[],
  query: string,
  limit: number,
  patienceMs: number,
): Promise<{ hits: PastHit[]; conditions: Condition[] }> {
  const question = new Question(query);
  const found = await Promise.all(
    bases.map(async (base) => {
      const lag = await freshen(context, base, patienceMs);
      const hits = await searchIn(context, base, question, limit).catch((error: unknown) => {
        // The answer names the problem, and documents are still found.
        if (lag.problem) return [];
        throw error;
      });
      return { hits, condition: historyCondition(base, lag) };
    }),
  );
  return { hits: found.flatMap(({ hits }) => hits), conditions: found.map(({ condition }) => condition) };
}
