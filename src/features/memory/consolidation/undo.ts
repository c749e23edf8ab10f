import { Failure } from "../../../core/base/failure.ts";
import { settleAnchors } from "../anchors/table.ts";
import { type Memory, substanceOf } from "../record.ts";
import type { MemoryView } from "../view.ts";
import type { Change } from "./decide.ts";

export interface Step {
  id: number;
  run: number;
  verb: string;
  at: string;
  changes: Change[];
  is_undone: boolean;
}

/** Last first. */
export function stepsWhere({ store }: MemoryView, condition: string, ...values: number[]): Step[] {
  const rows = store.db
    .query(`SELECT * FROM consolidation_step WHERE ${condition} ORDER BY id DESC`)
    .all(...values) as Step[];
  return rows.map((row) => ({ ...row, changes: JSON.parse(String(row.changes)), is_undone: Boolean(row.is_undone) }));
}

function undoChange({ store }: MemoryView, step: Step, [id, before, after]: Change, author: string): void {
  const current: Memory | undefined = store.get(id);
  // What was erased stays so.
  if (!current) return;
  const versions = [...store.earlierVersions(id), current];
  const [found, left] = [versions[before - 1], versions[after - 1]];
  if (left && substanceOf(left) !== substanceOf(current)) {
    const fix = `Undo the later step first, or use \`rutter memory restore ${id} VERSION\`.`;
    throw new Failure("changed_since", `${id} has changed since step ${step.id}, so nothing was undone. ${fix}`);
  }
  const reason = `Step ${step.id} was undone.`;
  store.revise(current, found ? { ...found, reason, author } : { state: "retired", reason, author });
}

/** Each undoing is a new version, so it loses nothing either. All of the steps, or none. */
export function undoSteps(view: MemoryView, choose: () => Step[], author: string): Step[] {
  const steps = view.store.write(() => {
    const chosen = choose();
    for (const step of chosen) {
      for (const change of step.changes) undoChange(view, step, change, author);
      view.store.db.query("UPDATE consolidation_step SET is_undone = 1 WHERE id = ?").run(step.id);
    }
    return chosen;
  });
  settleAnchors(view);
  return steps;
}
