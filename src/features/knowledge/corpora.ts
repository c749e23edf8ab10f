// Which knowledge bases there are: those added here, which are private, over those that the config declares.

import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { Config } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";
import { transact } from "../../core/store/database.ts";
import type { DatabaseStore } from "../../core/store/durable.ts";
import { openDatabase } from "../../core/store/open.ts";
import { type Definition, KNOWLEDGE_SECTION } from "./definition.ts";
import { basesOn, type HistoryBase, isHistoryName } from "./history/bases.ts";

export interface Corpus {
  name: string;
  isDeclared: boolean;
  definition: Definition;
}

export const KNOWLEDGE_STORE: DatabaseStore = {
  name: "knowledge",
  nouns: ["knowledge base", "knowledge bases"],
  database: {
    file: "knowledge.db",
    migrations: ["CREATE TABLE corpus (name TEXT PRIMARY KEY, definition TEXT NOT NULL) STRICT"],
    patienceMs: 5000,
    counted: "corpus",
  },
};

const openStore = (project: Project): Database => openDatabase(project, KNOWLEDGE_STORE);

function addedHere({ project, resources }: Context): [string, Definition][] {
  if (!statIfThere(join(project.stateDir, KNOWLEDGE_STORE.database.file))) return [];
  const rows = resources.use(openStore).query("SELECT name, definition FROM corpus").values() as [string, string][];
  return rows.map(([name, definition]) => [name, JSON.parse(definition)]);
}

/** By name. */
export function allCorpora(context: Context): Corpus[] {
  const own = new Map(addedHere(context));
  const declared = Object.entries(new Config(context.project).read(KNOWLEDGE_SECTION));
  return [...own, ...declared.filter(([name]) => !own.has(name))]
    .map(([name, definition]) => ({ name, definition, isDeclared: !own.has(name) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export interface Bases {
  corpora: Corpus[];
  past: HistoryBase[];
}

/** All of them when none is named. */
export function basesNamed(context: Context, names: (string | undefined)[]): Bases {
  const [corpora, past] = [allCorpora(context), basesOn(context.project)];
  const all = [...corpora, ...past].map(({ name }) => name);
  const unknown = names.find((name) => name !== undefined && !all.includes(name));
  if (unknown !== undefined) {
    const known = all.length > 0 ? `There are: ${all.join(", ")}.` : "There are none yet.";
    const fix = isHistoryName(unknown) ? "A person switches it on with `rutter memory learn`." : known;
    throw new Failure("knowledge_base_unknown", `No knowledge base is named "${unknown}". ${fix}`);
  }
  const isAsked = ({ name }: { name: string }): boolean => !names.some(Boolean) || names.includes(name);
  return { corpora: corpora.filter(isAsked), past: past.filter(isAsked) };
}

export const isTaken = (context: Context, name: string): boolean =>
  isHistoryName(name) || allCorpora(context).some((corpus) => corpus.name === name);

export function refuseTaken(context: Context, name: string): void {
  if (!isTaken(context, name)) return;
  throw new Failure(
    "knowledge_base_exists",
    `A knowledge base is named "${name}" already. Edit it, or choose another name.`,
  );
}

/** Puts `next` in the place of the private corpus `name`. Either may be absent. */
export function replacePrivate(context: Context, name: string | undefined, next: Corpus | undefined): void {
  const db = context.resources.use(openStore);
  transact(db, () => {
    if (next && next.name !== name) refuseTaken(context, next.name);
    if (name) db.query("DELETE FROM corpus WHERE name = ?").run(name);
    if (next) db.query("INSERT INTO corpus VALUES (?, ?)").run(next.name, JSON.stringify(next.definition));
  });
}
