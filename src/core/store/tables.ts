// Copies what cannot be rebuilt from one database file to another, leaving the derived tables and free pages behind.

import { constants } from "bun:sqlite";
import { scalar, uriWithoutWriting } from "./database.ts";
import type { DatabaseStore } from "./durable.ts";
import { stillPresent } from "./presence.ts";
import { Database } from "./sqlite.ts";
import type { Progress } from "./write-marks.ts";
import { COUNT_TABLE, progressOf } from "./write-marks.ts";

interface SchemaRow {
  type: string;
  name: string;
  sql: string;
}

const durableSchema = (db: Database, schema: string): SchemaRow[] =>
  db
    .query<SchemaRow, []>(
      `SELECT type, name, sql FROM ${schema}.sqlite_schema
       WHERE sql NOT NULL AND tbl_name NOT GLOB 'passage*' AND name NOT GLOB 'sqlite_*' ORDER BY rowid`,
    )
    .all();

export const tablesOf = (db: Database): string[] =>
  durableSchema(db, "main").flatMap(({ type, name }) => (type === "table" && name !== COUNT_TABLE ? name : []));

export const textColumnsOf = (db: Database): [table: string, column: string][] =>
  tablesOf(db).flatMap(
    (table) =>
      db.query("SELECT ?1, name FROM pragma_table_info(?1) WHERE type = 'TEXT'").values(table) as [string, string][],
  );

/** For a file that no other process knows of yet. Its writer syncs it when it is whole. */
export function openDraft(path: string): Database {
  const flags = constants.SQLITE_OPEN_READWRITE | constants.SQLITE_OPEN_CREATE | constants.SQLITE_OPEN_URI;
  const db = new Database(path, flags);
  db.run("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA busy_timeout = 8000");
  return db;
}

function copyAttached(target: Database): void {
  const schema = durableSchema(target, "source");
  for (const { name, sql } of schema.filter(({ type }) => type === "table")) {
    target.run(sql);
    target.run(`INSERT INTO main."${name}" SELECT * FROM source."${name}" NOT INDEXED`);
    stillPresent();
  }
  // Built afresh, rather than copied from indexes that may be damaged.
  for (const { sql } of schema.filter(({ type }) => type !== "table")) target.run(sql);
  if (scalar(target, "SELECT 1 FROM main.sqlite_schema WHERE name = 'sqlite_sequence'")) {
    target.run("DELETE FROM main.sqlite_sequence");
    target.run("INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence WHERE name NOT GLOB 'passage*'");
  }
  for (const name of ["user_version", "application_id"])
    target.run(`PRAGMA main.${name} = ${scalar<number>(target, `PRAGMA source.${name}`)}`);
}

/** From one moment of the source, whatever others write meanwhile. */
export function copyTables(source: string, target: Database): void {
  try {
    target.query("ATTACH ? AS source").run(source);
  } catch (error) {
    target.query("ATTACH ? AS source").run(uriWithoutWriting(source, error));
  }
  target.transaction(() => copyAttached(target)).deferred();
}

export interface Holding extends Progress {
  /** Of things, as its store names them. */
  count: number;
  format: number;
}

export const NOTHING: Holding = { count: 0, format: 0, identity: 0, writes: 0 };

export function holdingIn(db: Database, { counted }: DatabaseStore["database"]): Holding {
  const format = scalar<number>(db, "PRAGMA main.user_version") ?? 0;
  return {
    count: format && (scalar<number>(db, `SELECT count(*) FROM main.${counted}`) ?? 0),
    format,
    ...progressOf(db),
  };
}
