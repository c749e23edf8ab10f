import { rmSync } from "node:fs";
import { basename } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { ageOf, columns, counted } from "../../core/base/words.ts";
import { eraseDisposable } from "../../core/erase/disposable.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { dropFromCopies } from "../../core/store/backups/erasing.ts";
import { textAt } from "../../core/worktree/texts.ts";
import { entryDir, keptFile, swap, UNDO_STORE, type UndoEntry, undoEntries } from "./undo.ts";

const BY_ID = { positionals: ["id"], help: { id: "As `rutter undo list` gives it" } };

function mustFind(project: Project, id: string): UndoEntry {
  const entry = undoEntries(project).find((one) => one.id === id.toLowerCase());
  if (entry?.unreadable) throw new Failure("format_too_new", entry.unreadable);
  if (entry) return entry;
  throw new Failure("not_found", `Nothing is kept under ${id.slice(0, 40)}. \`rutter undo list\` gives the ids.`);
}

export const list = defineOperation({
  name: "undo_list",
  summary: "List the shell writes that were undone, newest first. Their bytes are kept until you drop them.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: (_, { project }) => ({
    entries: undoEntries(project).map((entry) => {
      const file = (entry.unreadable ? undefined : keptFile(project, entry.id)) ?? null;
      return { ...entry, file, bytes: file === null ? null : (statOf(file)?.size ?? 0) };
    }),
  }),
  render: ({ entries }, { project }) =>
    columns(
      entries.map(({ id, at, root, path, why, bytes, unreadable }) =>
        unreadable
          ? [id, ageOf(at), "?", "?", unreadable]
          : [
              id,
              ageOf(at),
              root === project.root ? path : `${root}/${path}`,
              bytes === null ? "a deletion" : `${bytes} bytes`,
              why,
            ],
      ),
    ).join("\n") || "Nothing has been undone.",
});

export const show = defineOperation({
  name: "undo_show",
  summary: "Print what a file held when it was put back.",
  tier: "shell",
  isExact: true,
  input: v.strictObject({ id: v.string() }),
  cli: BY_ID,
  ignoresConfig: true,
  run({ id }, { project }) {
    const entry = mustFind(project, id);
    const file = keptFile(project, entry.id) ?? null;
    return { ...entry, file, text: (file && textAt(file)) ?? null };
  },
  render: ({ path, file, text }) =>
    text?.replace(/\n$/, "") ?? (file ? `It is not text. Its bytes are in ${file}.` : `${path} had been deleted.`),
});

const restore = defineOperation({
  name: "undo_restore",
  summary: "Bring back a write that was undone. What the file holds now is kept in its turn.",
  tier: "shell",
  input: v.strictObject({ id: v.string() }),
  cli: BY_ID,
  ignoresConfig: true,
  run({ id }, { project, actor }) {
    const { root, path, id: own } = mustFind(project, id);
    const now = statOf(`${root}/${path}`);
    if (!statOf(root) || now?.isDirectory())
      throw new Failure(
        "cannot_restore",
        `${root}/${path} is no longer a place for a file. The bytes are in ${entryDir(project, own)}.`,
      );
    const swapped = swap(
      project,
      { actor, root, path, why: `replaced by restoring ${own}` },
      now,
      keptFile(project, own),
    );
    if (!swapped.isDone)
      throw new Failure("file_changed", `Another program is writing ${path}. Nothing was lost; try again.`);
    return { path, replaced: (now && swapped.id) ?? null };
  },
  render: ({ path, replaced }) =>
    `${path} is as the command left it.${replaced ? ` What it held just now is kept as ${replaced}.` : ""}`,
});

/** The lines that the file no longer has may also stand in the command that wrote them, and in copies made for a call. */
async function eraseCopiesOf({ id, root, path }: UndoEntry, context: Context): Promise<void> {
  const [kept = [], now] = [keptFile(context.project, id), `${root}/${path}`].map((file) =>
    (file && textAt(file))?.split("\n"),
  );
  const present = new Set(now);
  await eraseDisposable(context, kept.filter((line) => !present.has(line)).slice(0, 200));
}

const drop = defineOperation({
  name: "undo_drop",
  summary: "Delete kept bytes for good, here and in the backups, such as a secret that was refused.",
  tier: "shell",
  input: v.strictObject({ ids: v.optional(v.array(v.string()), []), all: switchedOff }),
  cli: { positionals: ["ids"], help: { ids: BY_ID.help.id, all: "Everything that is kept" } },
  ignoresConfig: true,
  async run({ ids, all }, context) {
    const { project } = context;
    const chosen = all ? undoEntries(project) : ids.map((id) => mustFind(project, id));
    const dropped = chosen.flatMap(({ id, unreadable }) => (unreadable ? [] : id));
    for (const entry of chosen.filter(({ id }) => dropped.includes(id))) await eraseCopiesOf(entry, context);
    // The copies first, so that it can be repeated if they fail; and again, for one that was made meanwhile.
    const dropCopies = (): unknown => dropFromCopies(project, UNDO_STORE, (path) => dropped.includes(basename(path)));
    dropCopies();
    for (const id of dropped) rmSync(entryDir(project, id), { recursive: true, force: true });
    dropCopies();
    const left = chosen.flatMap(({ unreadable }) => unreadable ?? []);
    if (left.length > 0)
      throw new Failure(
        "format_too_new",
        [`Dropped ${counted(dropped.length, "entry", "entries")}, but not all.`, ...left].join("\n"),
      );
    return { dropped };
  },
  render: ({ dropped }) =>
    dropped.length > 0 ? `Dropped ${dropped.join(", ")}.` : "Nothing was dropped. Give ids, or --all.",
});

export const UNDO_COMMANDS = [list, show, restore, drop];
