import { rmSync } from "node:fs";
import { basename } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { ageOf, columns } from "../../core/base/words.ts";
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
      const file = keptFile(project, entry.id) ?? null;
      return { ...entry, file, bytes: file === null ? null : (statOf(file)?.size ?? 0) };
    }),
  }),
  render: ({ entries }, { project }) =>
    columns(
      entries.map(({ id, at, root, path, why, bytes }) => [
        id,
        ageOf(at),
        root === project.root ? path : `${root}/${path}`,
        bytes === null ? "a deletion" : `${bytes} bytes`,
        why,
      ]),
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

const drop = defineOperation({
  name: "undo_drop",
  summary: "Delete kept bytes for good, here and in the backups, such as a secret that was refused.",
  tier: "shell",
  input: v.strictObject({ ids: v.optional(v.array(v.string()), []), all: switchedOff }),
  cli: { positionals: ["ids"], help: { ids: BY_ID.help.id, all: "Everything that is kept" } },
  ignoresConfig: true,
  run({ ids, all }, { project }) {
    const dropped = (all ? undoEntries(project) : ids.map((id) => mustFind(project, id))).map(({ id }) => id);
    // The copies first, so that it can be repeated if they fail; and again, for one that was made meanwhile.
    const dropCopies = (): unknown => dropFromCopies(project, UNDO_STORE, (path) => dropped.includes(basename(path)));
    dropCopies();
    for (const id of dropped) rmSync(entryDir(project, id), { recursive: true, force: true });
    dropCopies();
    return { dropped };
  },
  render: ({ dropped }) =>
    dropped.length > 0 ? `Dropped ${dropped.join(", ")}.` : "Nothing was dropped. Give ids, or --all.",
});

export const UNDO_COMMANDS = [list, show, restore, drop];
