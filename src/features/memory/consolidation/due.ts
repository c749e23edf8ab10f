import type { Context } from "../../../core/operation/context.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { scalar } from "../../../core/store/database.ts";
import { openMarks } from "../../../core/store/marks.ts";
import type { MemoryView } from "../view.ts";

export const DUE_FROM = 30;
export const SKILL_NAME = "rutter-consolidate";

/** Decisions, pins and shared memories are a person's own words, and are left as they are. */
export const CONSOLIDATED = "state = 'live' AND kind = 'lesson' AND NOT pinned AND id NOT IN (SELECT id FROM shared)";

export const journalSize = ({ store }: MemoryView): number =>
  scalar<number>(store.db, `SELECT count(*) FROM memory WHERE tier = 'journal' AND ${CONSOLIDATED}`) ?? 0;

/** In this order it goes by an index, and ends early. */
export function isDue({ store }: MemoryView): boolean {
  const sql = `SELECT 1 FROM memory WHERE tier = 'journal' AND ${CONSOLIDATED} ORDER BY updated_at DESC LIMIT 1 OFFSET ?`;
  return scalar(store.db, sql, DUE_FROM - 1) !== undefined;
}

/** At most once a day. */
export function dueNotice(view: MemoryView, { project, resources, isTrial }: Context): string | undefined {
  const today = new Date().toISOString().slice(0, 10);
  return bestEffort(project, "consolidation notice", () => {
    if (isTrial || resources.use(openMarks).get("", "due", today) !== undefined) return undefined;
    const size = journalSize(view);
    if (size < DUE_FROM) return undefined;
    resources.use(openMarks).add("", "due", [today]);
    return `Rutter: consolidation is due, with ${size.toLocaleString("en")} memories in the journal. Run /${SKILL_NAME} when it suits you.`;
  });
}
