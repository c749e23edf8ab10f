import { counted } from "../base/words.ts";
import type { Context } from "../operation/context.ts";
import { openMemory } from "./store.ts";

export function mendIndex({ resources }: Context): string | undefined {
  const mended = resources.use(openMemory).index.mend();
  return mended > 0
    ? `The index was wrong about ${counted(mended, "memory", "memories")}, and is built again.`
    : undefined;
}

/** A memory that came from a backup may be older than its own history, and any row may refer to one that is gone. */
export const AFTER_LOSS = `
  ${["memory", "memory_history"]
    .flatMap((table) =>
      ["files", "commands"].map((list) => `UPDATE ${table} SET ${list} = '[]' WHERE NOT json_valid(${list});`),
    )
    .join("")}
  UPDATE memory SET version = later.version + 1
    FROM (SELECT id, max(version) AS version FROM memory_history GROUP BY id) AS later
    WHERE later.id = memory.id AND later.version >= memory.version;
  UPDATE memory SET state = 'live', superseded_by = NULL WHERE superseded_by NOT IN (SELECT id FROM memory UNION SELECT id FROM team_note);
  DELETE FROM team_file; DELETE FROM team_note; DELETE FROM consolidation_group;
  DELETE FROM anchor WHERE holder NOT IN (SELECT id FROM memory) OR NOT json_valid(paths) OR NOT json_valid(baselines);
  INSERT OR IGNORE INTO anchor_todo SELECT id, json_array(id) FROM memory`;
