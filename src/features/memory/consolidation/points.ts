// The memories that can be consolidated, as points whose closeness can be measured.
import type { Context } from "../../../core/operation/context.ts";
import { chosenModel } from "../../../core/retrieval/model-settings.ts";
import { asInt8, pooled, signBits } from "../../../core/retrieval/vector-math.ts";
import type { MemoryView } from "../view.ts";
import { CONSOLIDATED } from "./due.ts";

/** Planning compares every pair. A longer journal takes several runs, oldest first. */
const PLANNED_LIMIT = 5000;
const WORD_DIMENSIONS = 512;
const RELATED_BY_WORDS = 0.45;
const VECTOR_PATIENCE_MS = 15_000;

export interface Point {
  id: string;
  isJournal: boolean;
  unit: Float32Array;
  /** Only for a model's vector, in which every dimension is in use. */
  signs?: Int32Array;
}

export interface Space {
  /** Oldest first. */
  points: Point[];
  /** The cosine from which two are about the same thing. */
  relatedFrom: number;
  byWords: boolean;
}

function wordVector(terms: string): Float32Array {
  const vector = new Float32Array(WORD_DIMENSIONS);
  for (const hash of new Set(terms.split(" ").map((term) => Bun.hash.xxHash32(term)))) {
    vector[hash % WORD_DIMENSIONS] = (vector[hash % WORD_DIMENSIONS] as number) + (hash & WORD_DIMENSIONS ? 1 : -1);
  }
  return vector;
}

const ofTier = (tier: string, limit: number): string =>
  `SELECT * FROM (SELECT seq FROM memory WHERE tier = '${tier}' AND ${CONSOLIDATED} ORDER BY created_at, seq LIMIT ${limit})`;

/** Each by its gist and first passage. Unless all have a vector from one model, all go by their words. */
export function spaceOf({ store, team, context }: MemoryView): Space {
  const sql = `SELECT memory.id, tier, title_terms || ' ' || body_terms, whole, model FROM memory
    JOIN passage ON passage.id = (SELECT min(id) FROM passage WHERE owner = seq)
    LEFT JOIN passage_vector AS stored ON stored.id = (SELECT max(id) FROM passage_vector WHERE passage = passage.id)
    WHERE seq IN (${ofTier("journal", PLANNED_LIMIT)} UNION ALL ${ofTier("long_term", -1)}) ORDER BY created_at, seq`;
  type Row = [id: string, tier: string, terms: string, vector: Uint8Array | null, model: string | null];
  const rows = (store.db.query(sql).values() as Row[]).filter(([id]) => !team.files.has(id));
  const byWords = rows.some(([, , , vector, model]) => !vector || model !== rows[0]?.[4]);
  const points = rows.map(([id, tier, terms, stored]): Point => {
    const vector = byWords || !stored ? wordVector(terms) : Float32Array.from(asInt8(stored));
    return {
      id,
      isJournal: tier === "journal",
      unit: pooled([vector], vector.length),
      signs: byWords ? undefined : signBits(vector),
    };
  });
  return {
    points,
    byWords,
    relatedFrom: byWords ? RELATED_BY_WORDS : chosenModel(context.project).profile.relatedFrom,
  };
}

/** Gives the service a while to embed what was written last, if it has a model. */
export async function awaitVectors({ service, actor }: Context): Promise<void> {
  for (const giveUpAt = Date.now() + VECTOR_PATIENCE_MS; Date.now() < giveUpAt; await Bun.sleep(100)) {
    if (!(await service?.("memory_backlog", {}, actor))?.result) return;
  }
}
