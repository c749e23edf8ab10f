import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { Failure, messageOf } from "../../../core/base/failure.ts";
import { signatureOf, statIfThere } from "../../../core/base/files.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { Database } from "../../../core/store/sqlite.ts";
import { newId } from "../record.ts";
import type { Foreign } from "./foreign.ts";

const NEWEST_SCHEMA = 4;

type Row = Record<string, string | number | null>;

/** The store's database, given it, its folder or its project. */
export function zikaronDatabaseAt(path: string): string | undefined {
  if (path.endsWith(".db")) return path;
  return ["memory.db", ".zikaron/memory.db"]
    .map((name) => join(path, name))
    .find((file) => statIfThere(file)?.isFile());
}

/** Reads a copy, log and all, since even a read-only SQLite connection writes beside a database in WAL mode. */
function fromCopy<T>(path: string, read: (db: Database) => T): T {
  const files = [path, `${path}-wal`];
  const stamp = (): string =>
    files
      .map(statIfThere)
      .map((stats) => stats && signatureOf(stats))
      .join();
  for (let attempt = 0; attempt < 5; attempt++) {
    const folder = mkdtempSync(join(tmpdir(), "rutter-import-"));
    try {
      const before = stamp();
      for (const file of files.filter((one) => statIfThere(one))) copyFileSync(file, join(folder, basename(file)));
      if (stamp() !== before) continue;
      using db = new Database(join(folder, basename(path)), { readwrite: true });
      return read(db);
    } catch (error) {
      throw error instanceof Failure
        ? error
        : new Failure("bad_import", `${path} cannot be read as Zikaron's: ${messageOf(error)}.`);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  throw new Failure("store_busy", `${path} keeps changing. Stop Zikaron's service, then try again.`);
}

const metaOf = (db: Database): Record<string, string> =>
  Object.fromEntries(db.query("SELECT key, value FROM meta").values());

/** In Zikaron's globs `*` crosses folders, and a glob is matched from the root. */
const asGitignoreGlob = (glob: string): string => {
  const single = glob.replace(/\*+/g, "*");
  return single.startsWith("*") ? single.replace(/^\*\//, "**/") : `/${single.replace(/\/\*(?=[^/]+$)/, "/**/*")}`;
};

function corpusOf(store: string, { id, name, description }: Row): Foreign["corpora"][number] {
  const file = join(store, "knowledge", `${id}.db`);
  if (!statIfThere(file)) return { name: String(name), problem: `${file} is missing` };
  const meta = fromCopy(file, metaOf);
  const [project, root = ""] = [dirname(store), meta.root_path];
  const globs = (json = "[]"): string[] => JSON.parse(json).map(asGitignoreGlob);
  const cap = Number(meta.max_file_bytes);
  const definition = {
    path: isWithin(root, project) ? relative(project, root) || "." : root,
    description: String(description ?? "").slice(0, 1000),
    include: globs(meta.include_globs),
    exclude: globs(meta.exclude_globs),
    git_mode: meta.git_mode,
    // Its default would keep most PDFs out.
    ...(cap && cap !== 1024 * 1024 && { max_file_bytes: cap }),
  };
  return { name: String(name), definition, root };
}

export function readZikaron(path: string): Foreign {
  const { rows, bases } = fromCopy(path, (db) => {
    const schema = Number(metaOf(db).schema_version);
    if (!(schema <= NEWEST_SCHEMA))
      throw new Failure("bad_import", `${path} has schema ${schema}. Rutter reads Zikaron's 1 to ${NEWEST_SCHEMA}.`);
    const hasBases = db.query("SELECT 1 FROM sqlite_schema WHERE name = 'knowledge_bases'").get();
    return {
      rows: db.query<Row, []>("SELECT * FROM memory ORDER BY rowid").all(),
      bases: hasBases ? db.query<Row, []>("SELECT * FROM knowledge_bases").all() : [],
    };
  });
  // The same uuid is always the same id, so a later import brings changes and no copies.
  const records = rows.map(({ uuid, tier, gist, content, active, superseded_by, created_at, updated_at }) => ({
    place: `${path} record ${uuid}: `,
    fields: {
      ...{ id: newId(`zikaron ${uuid}`), key: uuid, tier, gist, content, created_at, updated_at, author: "zikaron" },
      state: active ? "live" : superseded_by ? "superseded" : "retired",
      superseded_by: superseded_by && newId(`zikaron ${superseded_by}`),
    },
  }));
  return {
    records,
    owns: [["gist", "content"], ["tier"], ["state", "superseded_by"]],
    corpora: bases.map((base) => corpusOf(dirname(path), base)),
    skipped: [],
  };
}
