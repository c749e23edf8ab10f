// Takes phrases out of the rows of any database, and leaves the rest of each text.

import type { Database } from "bun:sqlite";
import { textColumnsOf } from "./tables.ts";

/** A shorter phrase could be part of one of Rutter's own words, or of any hash, so it is not taken out of names. */
export const SHORTEST_IN_NAMES = 12;
export const ERASED = "[erased]";

const NAME = /^[\w.:/@*-]+$/;
/** These columns hold no names, even where their text is one word. */
const PROSE = ["gist", "content", "title", "detail", "blocker", "text"];
const JSON_STRING = /"(?:[^"\\]|\\.)*"(:?)/g;

export interface Eraser {
  holds(db: Database): boolean;
  /** Called in a transaction. */
  erase(db: Database): void;
}

/** As Rutter writes it, and so not as a person's text that happens to be JSON. */
function isOwnJson(value: string): boolean {
  try {
    return /^[[{]/.test(value) && JSON.stringify(JSON.parse(value)) === value;
  } catch {
    return false;
  }
}

export class Phrases {
  /** Valid in any name, and new each time, so that two names do not become one. */
  private readonly inNames = `erased-${crypto.randomUUID().slice(0, 6)}`;
  /** Each as it stands in a text, and in JSON. */
  readonly spellings: string[];

  constructor(readonly all: string[]) {
    this.spellings = [...new Set(all.flatMap((phrase) => [phrase, JSON.stringify(phrase).slice(1, -1)]))];
  }

  /** SQL that is true where a column may hold one. It takes `sought` as its first parameter. */
  mayBeIn = (column: string): string =>
    this.spellings.length === 1
      ? `instr(${column}, ?1)`
      : `EXISTS (SELECT 1 FROM json_each(?1) AS phrase WHERE instr(${column}, phrase.value))`;

  get sought(): string {
    return this.spellings.length === 1 ? (this.spellings[0] as string) : JSON.stringify(this.spellings);
  }

  /** JSON stays the data that it was, with the same fields. */
  without(value: string, column = ""): string {
    if (!isOwnJson(value)) return this.textWithout(value, NAME.test(value) && !PROSE.includes(column));
    return value.replace(JSON_STRING, (whole: string, colon: string) =>
      colon && /^"[a-z_]+":$/i.test(whole)
        ? whole
        : JSON.stringify(this.without(JSON.parse(colon ? whole.slice(0, -1) : whole))) + colon,
    );
  }

  private textWithout(text: string, isName: boolean): string {
    return this.all
      .filter((phrase) => !isName || phrase.length >= SHORTEST_IN_NAMES)
      .reduce((rest, phrase) => rest.replaceAll(phrase, isName ? this.inNames : ERASED), text);
  }
}

interface Edit {
  table: string;
  column: string;
  /** Each old value, and its new one. */
  pairs: [string, string][];
}

function* editsIn(db: Database, phrases: Phrases, only?: string[]): Generator<Edit> {
  for (const [table, column] of textColumnsOf(db)) {
    if (only && !only.includes(column)) continue;
    const sql = `SELECT DISTINCT "${column}" FROM "${table}" WHERE ${phrases.mayBeIn(`"${table}"."${column}"`)}`;
    const values = db.query(sql).values(phrases.sought).flat() as string[];
    const pairs = values
      .map((old): [string, string] => [old, phrases.without(old, column)])
      .filter(([a, b]) => a !== b);
    if (pairs.length > 0) yield { table, column, pairs };
  }
}

/** In every column, or `only` in those of these names. */
export const replacing = (phrases: Phrases, only?: string[]): Eraser => ({
  holds: (db) => !editsIn(db, phrases, only).next().done,
  erase(db) {
    for (const { table, column, pairs } of editsIn(db, phrases, only))
      db.query(
        `WITH edit AS MATERIALIZED (SELECT value ->> 0 AS was, value ->> 1 AS now FROM json_each(?))
         UPDATE OR REPLACE "${table}" SET "${column}" = edit.now FROM edit WHERE "${table}"."${column}" = edit.was`,
      ).run(JSON.stringify(pairs));
  },
});
