import { counted, listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { openDatabase } from "../../core/store/open.ts";
import { MEMORY_STORE } from "./schema.ts";
import { AS_WRITTEN, openMemory } from "./store.ts";

export function mendIndex({ resources }: Context): string | undefined {
  const mended = resources.use(openMemory).index.mend();
  return mended > 0
    ? `The index was wrong about ${counted(mended, "memory", "memories")}, and is built again.`
    : undefined;
}

const lists = ["memory", "memory_history"].flatMap((table) => ["files", "commands"].map((list) => [table, list]));

/** Any row may hold garbage, or refer to one that is gone. */
const TIDYING = `
  ${lists.map(([table, list]) => `UPDATE ${table} SET ${list} = '[]' WHERE NOT json_valid(${list});`).join("")}
  UPDATE memory SET state = 'retired', superseded_by = NULL, reason = 'Its replacement was lost to damage.'
    WHERE superseded_by NOT IN (SELECT id FROM memory UNION SELECT id FROM team_note);
  DELETE FROM team_file; DELETE FROM team_note; DELETE FROM consolidation_group;
  DELETE FROM anchor WHERE substr(holder, 1, 8) NOT IN (SELECT id FROM memory) OR NOT json_valid(paths) OR NOT json_valid(baselines);
  INSERT OR IGNORE INTO anchor_todo SELECT id, json_array(id) FROM memory`;

/** A row from a backup may be older than its own history, and then goes on from the last version there. */
const GOING_BACK = `
  UPDATE memory SET (version, tier, state, kind, pinned, gist, content, files, commands, superseded_by, author, updated_at, reason) =
    (SELECT version + 1, tier, state, kind, pinned, gist, content, files, commands, superseded_by, ?1, ?2, 'The last change was lost to damage.'
     FROM memory_history AS earlier WHERE earlier.id = memory.id ORDER BY version DESC LIMIT 1)
  WHERE version <= (SELECT max(version) FROM memory_history AS earlier WHERE earlier.id = memory.id) RETURNING id`;

export function afterLoss({ project }: Context): string | undefined {
  // Not as a store, which would first index the rows as they are.
  using db = openDatabase(project, MEMORY_STORE);
  const ids = db.query(GOING_BACK).values("doctor", new Date().toISOString()).flat();
  db.run(TIDYING);
  for (const id of ids as string[]) db.query("REPLACE INTO anchor_todo VALUES (?, json_array(?))").run(id, AS_WRITTEN);
  const named = listed(
    ids.map((id) => `[${id}]`),
    20,
  );
  return named ? `These have lost their last change, so look them over: ${named}.` : undefined;
}
