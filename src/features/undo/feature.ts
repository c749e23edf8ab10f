import { counted, inBytes, listed } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { Resources } from "../../core/operation/context.ts";
import { type Need, subjectsOf, WEEK_DAYS } from "../../core/operation/overview.ts";
import type { Project } from "../../core/project/project.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { UNDO_COMMANDS } from "./commands.ts";
import { CONTENTS_FOLDER, invert } from "./contents.ts";
import { isRestore, restoreOf, restoresAmong } from "./restores.ts";
import { CHECKPOINTS_SECTION } from "./settings.ts";
import { existingStore, isLoss, openStore, STORE_FILE } from "./store.ts";
import { trimCheckpoints } from "./trimming.ts";
import { UNDO_STORE, undoEntries } from "./undone.ts";
import { unkeptIn } from "./unkept.ts";

export { list, show } from "./commands.ts";
export { ENTRY_MEANINGS } from "./meanings.ts";

function trim(project: Project): void {
  using resources = new Resources(project);
  trimCheckpoints({ project, resources });
}

export const parts = {
  operations: UNDO_COMMANDS,
  sections: [CHECKPOINTS_SECTION],
  store: UNDO_STORE,
  expendable: [{ file: STORE_FILE, open: openStore }],
  scratch: [{ folder: `${CONTENTS_FOLDER}/`, decode: invert, trim }],
} satisfies Partial<Feature>;

export function needsOf({ project }: Context): Need[] {
  const all = undoEntries(project);
  const restores = restoresAmong(all);
  const undone = all.filter((entry) => !isRestore(entry) && !restoreOf(entry.id, restores));
  const paths = listed([...new Set(undone.map(({ id, path }) => path || id))], 2);
  const text = `${counted(undone.length, "undone write is", "undone writes are")} kept, to restore or drop: ${paths}.`;
  const subjects = subjectsOf(undone.map(({ id }) => id));
  return undone.length > 0 ? [{ kind: "undone", ...subjects, text, command: "rutter undo list" }] : [];
}

export function weekOf(context: Context): string[] {
  const store = existingStore(context);
  const recent = store?.checkpoints("at > ? AND cause != 'restore'", `${Date.now() - WEEK_DAYS * DAY_MS}`) ?? [];
  const lost = recent.flatMap(({ id }) => store?.filesOf(id).filter((file) => isLoss(file) && file.content) ?? []);
  return lost.length > 0 ? [`kept ${counted(lost.length, "file")} of uncommitted work from being lost`] : [];
}

export function caveatOf(context: Context): string | undefined {
  const names = unkeptIn(context).map(
    ({ path, size }) =>
      `${path.slice(context.project.root.length + 1)} (${path.endsWith("/") ? "too many files" : inBytes(size)})`,
  );
  return names.length > 0 ? `No checkpoint holds ${listed(names, 6)}.` : undefined;
}
