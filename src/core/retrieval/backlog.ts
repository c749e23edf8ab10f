import type { Database } from "bun:sqlite";
import { scalar, transactUncounted } from "../store/database.ts";
import type { Embedder } from "./embedder.ts";
import { packTokens } from "./token-match.ts";
import { pooled, toBytes } from "./vector-math.ts";

export const VECTOR_TABLES = {
  passage_tokens: "CREATE TABLE passage_tokens (id INTEGER PRIMARY KEY, tokens BLOB NOT NULL)",
  passage_vector: `CREATE TABLE passage_vector (
      id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, passage INTEGER NOT NULL,
      whole BLOB NOT NULL, title BLOB NOT NULL, token_ids BLOB NOT NULL, UNIQUE (passage, model));
    CREATE INDEX passage_vector_by_model ON passage_vector (model, passage);
    CREATE TRIGGER passage_vector_orphaned AFTER DELETE ON passage BEGIN
      DELETE FROM passage_vector WHERE passage = old.id;
    END;
    CREATE TRIGGER passage_vector_removed AFTER DELETE ON passage_vector BEGIN
      DELETE FROM passage_tokens WHERE id = old.id;
    END`,
};

// Passage ids only grow, so those above the newest vector are exactly the ones still to be embedded.
const WAITING = "FROM passage WHERE id > (SELECT coalesce(max(passage), 0) FROM passage_vector WHERE model = ?1)";

/** True of a passage that has lost its vector, and so would never be given one. */
export const PASSED_OVER = `id <= (SELECT coalesce(max(passage), 0) FROM passage_vector)
  AND NOT EXISTS (SELECT 1 FROM passage_vector JOIN passage_tokens USING (id) WHERE passage = passage.id)`;

interface Waiting {
  id: number;
  title: string;
  body: string;
}

async function encode(embedder: Embedder, { id, title, body }: Waiting) {
  const { dimensions } = embedder.model.profile;
  const { whole, tokens, titleTokens } = await embedder.passage(title, body);
  const meaningful = tokens.filter((token) => token.meaningful);
  const titleVectors = tokens.slice(0, titleTokens).map((token) => token.vector);
  return {
    id,
    whole: toBytes(whole),
    title: toBytes(pooled(titleVectors, dimensions)),
    tokenIds: Int32Array.from(new Set(meaningful.map((token) => token.id))),
    tokens: packTokens(
      meaningful.map((token) => token.vector),
      dimensions,
    ),
  };
}

/** The passages that have no vector from a given model yet. */
export class Backlog {
  constructor(private readonly db: Database) {}

  size(modelId: string): number {
    return scalar<number>(this.db, `SELECT count(*) ${WAITING}`, modelId) ?? 0;
  }

  /** Embeds the oldest of them and commits, so that a kill loses one batch at most. Returns how many it took. */
  async embed(embedder: Embedder, limit: number): Promise<number> {
    const { db } = this;
    const model = embedder.model.id;
    const schema = scalar(db, "PRAGMA schema_version");
    const batch = db.query<Waiting, [string, number]>(`SELECT id, title, body ${WAITING} LIMIT ?2`).all(model, limit);
    if (batch.length === 0) return 0;
    const encoded: Awaited<ReturnType<typeof encode>>[] = [];
    for (const passage of batch) encoded.push(await encode(embedder, passage));

    transactUncounted(db, () => {
      // An index that was rebuilt meanwhile gives these ids to other passages.
      if (scalar(db, "PRAGMA schema_version") !== schema) return;
      for (const { id, whole, title, tokenIds, tokens } of encoded) {
        const added = db
          .query("INSERT OR IGNORE INTO passage_vector SELECT NULL, ?, id, ?, ?, ? FROM passage WHERE id = ?")
          .run(model, whole, title, tokenIds, id);
        if (added.changes) db.query("INSERT INTO passage_tokens VALUES (?, ?)").run(added.lastInsertRowid, tokens);
      }
      if (this.size(model) === 0) db.query("DELETE FROM passage_vector WHERE model < ?1 OR model > ?1").run(model);
    });
    return batch.length;
  }
}
