// Which knowledge bases there are: those added here, which are private, over those that the config declares.
// The one that `install` makes of the project gives way to both.

import type { Database } from "bun:sqlite";
import { join, normalize } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { Config } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";
import { transact } from "../../core/store/database.ts";
import type { DatabaseStore } from "../../core/store/durable.ts";
import { openDatabase } from "../../core/store/open.ts";
import { type Definition, KNOWLEDGE_SECTION, liesOutside } from "./definition.ts";
import { basesOn, type HistoryBase, isHistoryName } from "./history/bases.ts";

export interface Corpus {
  name: string;
  isDeclared: boolean;
  definition: Definition;
  /** Only for the one that `install` makes: the others in the project, whose files it does not read again. */
  leavesTo?: Corpus[];
}

/** The row of the one that `install` makes. No name can be this. It holds `null` once that has been removed. */
const INSTALLED = "<project>";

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

function storedRows({ project, resources }: Context): Map<string, string> {
  if (!statIfThere(join(project.stateDir, KNOWLEDGE_STORE.database.file))) return new Map();
  return new Map(resources.use(openStore).query("SELECT name, definition FROM corpus").values() as [string, string][]);
}

/** From the worktree's root. It is empty for the root, and otherwise ends in a slash. */
export const folderOf = ({ path }: Definition): string => normalize(`${path}/`).replace(/^\.\/$/, "");

export const isWholeProject = ({ definition }: Corpus): boolean =>
  folderOf(definition) === "" && definition.include.length === 0;

function installedBeside(others: Corpus[], row = "null"): Corpus[] {
  const stored: Pick<Corpus, "name" | "definition"> | null = JSON.parse(row);
  const hasSameFiles = ({ definition }: Corpus): boolean =>
    folderOf(definition) === "" && Bun.deepEquals(definition.include, stored?.definition.include);
  if (!stored || others.some(isWholeProject) || others.some(hasSameFiles)) return [];
  let { name } = stored;
  while (others.some((other) => other.name === name)) name += "-files";
  const leavesTo = others.filter(({ definition }) => !liesOutside(definition.path));
  return [{ name, definition: stored.definition, isDeclared: false, leavesTo }];
}

/** By name. */
export function allCorpora(context: Context): Corpus[] {
  const rows = storedRows(context);
  const added = [...rows].flatMap(([name, row]): Corpus | [] =>
    name === INSTALLED ? [] : { name, definition: JSON.parse(row), isDeclared: false },
  );
  const declared = Object.entries(new Config(context.project).read(KNOWLEDGE_SECTION)).flatMap(
    ([name, definition]): Corpus | [] => (rows.has(name) ? [] : { name, definition, isDeclared: true }),
  );
  const chosen = [...added, ...declared];
  return [...chosen, ...installedBeside(chosen, rows.get(INSTALLED))].sort((a, b) => (a.name < b.name ? -1 : 1));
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
  isHistoryName(name) || allCorpora(context).some((corpus) => corpus.name === name && !corpus.leavesTo);

export function refuseTaken(context: Context, name: string): void {
  if (!isTaken(context, name)) return;
  throw new Failure(
    "knowledge_base_exists",
    `A knowledge base is named "${name}" already. Edit it, or choose another name.`,
  );
}

/** Puts `next` in the place of the private corpus `old`. Either may be absent. */
export function replacePrivate(context: Context, old: Corpus | undefined, next: Corpus | undefined): void {
  const db = context.resources.use(openStore);
  const put = (name: string, value: unknown): void =>
    void db.query("REPLACE INTO corpus VALUES (?, ?)").run(name, JSON.stringify(value));
  transact(db, () => {
    if (next && next.name !== old?.name) refuseTaken(context, next.name);
    // One that is moved to another folder is from then on like any other.
    const isKept = next && folderOf(next.definition) === "";
    if (old?.leavesTo) put(INSTALLED, isKept ? { name: next.name, definition: next.definition } : null);
    else if (old) db.query("DELETE FROM corpus WHERE name = ?").run(old.name);
    if (next && !(old?.leavesTo && isKept)) put(next.name, next.definition);
  });
}

/** Does nothing where an earlier install has made it, even if it has since been removed. */
export function storeInstalled(context: Context, name: string, definition: Definition): void {
  if (storedRows(context).has(INSTALLED)) return;
  const db = context.resources.use(openStore);
  const row = JSON.stringify({ name, definition });
  transact(db, () => db.query("INSERT OR IGNORE INTO corpus VALUES (?, ?)").run(INSTALLED, row));
}
