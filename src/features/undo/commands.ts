import { rmSync } from "node:fs";
import { basename } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { ageOf, columns, counted, listed, startOf } from "../../core/base/words.ts";
import { eraseDisposable } from "../../core/erase/disposable.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { holdsSecret } from "../../core/secrets/redaction.ts";
import { statOf } from "../../core/shell/disk.ts";
import { dropFromCopies } from "../../core/store/backups/erasing.ts";
import { textAt } from "../../core/worktree/texts.ts";
import { CONTENTS_FOLDER, contentPath, digestOf } from "./contents.ts";
import { diffOf, type FileDiff } from "./diff.ts";
import { catchUp, type Entry, entriesOf, filesAt, mustFind, workedOnSince } from "./entries.ts";
import { type Restored, restoreCheckpoint } from "./restore.ts";
import { causeOfRestore } from "./restores.ts";
import { dropCheckpoints } from "./trimming.ts";
import { entryDir, isSecret, keptFile, swap, UNDO_STORE } from "./undone.ts";

const ID_HELP = "As `rutter undo list` gives it, or `last` for the latest call that destroyed uncommitted work";

const LINES_ERASED = 200;

const SOME_FILES = v.strictObject({ id: v.string(), paths: v.optional(v.array(v.string()), []) });
const BY_ID = { positionals: ["id", "paths"], help: { id: ID_HELP, paths: "Only these files and folders" } };

const isUndone = ({ id }: Entry, { project }: Context): boolean => statOf(entryDir(project, id)) !== undefined;

function causeOf({ why, kind }: Entry): string {
  const [first = "", ...more] = why.split("\n");
  return (kind === "undone" ? "rule " : "") + startOf(first, 60) + (first.length > 60 || more[0] ? "…" : "");
}

export const list = defineOperation({
  name: "undo_list",
  summary: "List the uncommitted work that was removed or replaced, and the writes that rules undid, newest first.",
  tier: "shell",
  input: v.strictObject({ all: switchedOff }),
  cli: { help: { all: "Also the earlier versions of files that were only edited, moved, stashed or committed" } },
  ignoresConfig: true,
  async run({ all }, context) {
    await catchUp(context);
    const every = await entriesOf(context);
    const entries = every.filter(({ kind }) => all || kind !== "edit");
    return { entries, edits: every.length - entries.length };
  },
  render({ entries, edits }, { project }) {
    const rows = entries.map((entry) => [
      entry.id,
      ageOf(entry.at),
      entry.label +
        (entry.root && entry.root !== project.root ? ` in ${entry.root}` : "") +
        (entry.isRestored ? " (done)" : ""),
      causeOf(entry),
    ]);
    return [
      ...(rows[0] ? columns([["ID", "WHEN", "RESTORING", "CAUSE"], ...rows]) : ["Nothing has been lost or undone."]),
      ...(edits > 0 ? [`--all adds ${counted(edits, "earlier version")} of files that were only edited.`] : []),
    ].join("\n");
  },
});

function linesOf({ path, fate, mode, diff, remark }: FileDiff): string[] {
  const heading = `${path} (${[fate, remark].filter(Boolean).join("; ")})`;
  return diff ? ["", heading, `--- a/${path}`, mode === 0 ? "+++ /dev/null" : `+++ b/${path}`, diff] : ["", heading];
}

export const show = defineOperation({
  name: "undo_show",
  summary: "Show what restoring an entry would change, as a diff, with its call and its worktree.",
  tier: "shell",
  isExact: true,
  input: SOME_FILES,
  cli: BY_ID,
  ignoresConfig: true,
  async run({ id, paths }, context) {
    await catchUp(context);
    const entry = await mustFind(context, id);
    const files: FileDiff[] = [];
    for (const file of filesAt(entry, paths)) files.push(await diffOf(entry, file, context.project));
    const isShown = isUndone(entry, context) && !isSecret(entry.root, entry.path);
    return { ...entry, files, text: (isShown && entry.file ? textAt(entry.file) : null) ?? null };
  },
  render: ({ id, at, label, why, message, command, actor, root, files }) =>
    [
      `Restoring ${id} ${label}.`,
      ...columns([
        ["When:", `${ageOf(at)} (${at})`],
        ...(why === command ? [] : [["Why:", why]]),
        ...(message ? [["Rule says:", message]] : []),
        ...(command ? [["Call:", command]] : []),
        ...(actor ? [["By:", actor]] : []),
        ["Worktree:", root],
      ]),
      ...files.flatMap(linesOf),
    ].join("\n"),
});

function restoreUndone({ id, root, path }: Entry, { project, actor }: Context): Restored {
  const now = statOf(`${root}/${path}`);
  if (!statOf(root) || now?.isDirectory())
    throw new Failure(
      "cannot_restore",
      `${root}/${path} is no longer a place for a file. The bytes are in ${entryDir(project, id)}.`,
    );
  const swapped = swap(project, { actor, root, path, why: causeOfRestore(id) }, now, keptFile(project, id));
  if (!swapped.isDone)
    throw new Failure("file_changed", `Another program is writing ${path}. Nothing was lost; try again.`);
  return { restored: [path], missing: [], replaced: (now && swapped.id) ?? null };
}

const restore = defineOperation({
  name: "undo_restore",
  summary: "Bring back an entry's files, with their modes and links. What they replace is kept in its turn.",
  tier: "shell",
  input: SOME_FILES,
  cli: BY_ID,
  ignoresConfig: true,
  async run({ id, paths }, context) {
    await catchUp(context);
    const entry = await mustFind(context, id);
    const spared = new Set(paths.length === 0 ? workedOnSince(entry) : []);
    const files = filesAt(entry, paths).filter((file) => !spared.has(file));
    const result = isUndone(entry, context)
      ? restoreUndone(entry, context)
      : await restoreCheckpoint(context, entry, files);
    await catchUp(context);
    const left = entry.isRestored ? [] : [...spared].map(({ path }) => path);
    return { left, id: entry.id, root: entry.root, path: entry.path, cause: causeOf(entry), ...result };
  },
  fellShort: ({ missing }) => missing.length > 0,
  render: ({ id, root, cause, restored, missing, replaced, left }, { project }) =>
    [
      restored.length > 0 &&
        `Restored ${listed(restored, 8)}${root === project.root ? "" : ` in ${root}`}, from ${id} (${cause}).`,
      restored.length + missing.length === 0 && `The files of ${id} are already as they were.`,
      replaced && `\`rutter undo restore ${replaced}\` takes this back.`,
      left.length > 0 && `Left ${listed(left, 8)}: not lost, and edited since. Name a path to restore it too.`,
      missing.length > 0 && `No copy is kept of ${listed(missing, 8)}: too large, erased or damaged.`,
    ]
      .filter(Boolean)
      .join("\n"),
});

/** The lines that the file no longer has may also stand in the command that wrote them, and in other copies. */
async function eraseCopiesOf({ root, path, file }: Entry, context: Context): Promise<void> {
  const [kept = [], now] = [file, `${root}/${path}`].map((one) => (one ? textAt(one) : undefined)?.split("\n"));
  const present = new Set(now);
  const lines = kept.filter((line) => !present.has(line));
  const secrets = lines.filter((line) => isSecret(root, path) || holdsSecret(line));
  if (secrets.length > 0) await eraseDisposable(context, secrets.slice(0, LINES_ERASED));
  // A checkpoint that only shares an ordinary line with it may be the one copy of other work.
  const all = await context.inventory();
  const inventory = async () => ({ ...all, bookkeeping: [...all.bookkeeping, `${CONTENTS_FOLDER}/`] });
  await eraseDisposable({ ...context, inventory }, lines.slice(0, LINES_ERASED));
  const stats = file && statOf(file);
  if (stats) rmSync(contentPath(context.project, await digestOf(file, stats)), { force: true });
}

const drop = defineOperation({
  name: "undo_drop",
  summary: "Delete kept bytes for good, here and in the backups, such as a secret that was refused.",
  tier: "shell",
  input: v.strictObject({ ids: v.optional(v.array(v.string()), []), all: switchedOff }),
  cli: { positionals: ["ids"], help: { ids: ID_HELP, all: "Everything that is kept" } },
  ignoresConfig: true,
  async run({ ids, all }, context) {
    const { project } = context;
    await catchUp(context);
    const chosen = all ? await entriesOf(context) : await Promise.all(ids.map((id) => mustFind(context, id)));
    const readable = chosen.filter(({ unreadable }) => !unreadable);
    const dropped = readable.map(({ id }) => id);
    const undone = readable.filter((entry) => isUndone(entry, context));
    for (const entry of undone) await eraseCopiesOf(entry, context);
    dropCheckpoints(context, dropped);
    // The copies first, so that it can be repeated if they fail; and again, for one that was made meanwhile.
    const dropCopies = (): unknown => dropFromCopies(project, UNDO_STORE, (path) => dropped.includes(basename(path)));
    dropCopies();
    for (const { id } of undone) rmSync(entryDir(project, id), { recursive: true, force: true });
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
    dropped.length > 0 ? `Dropped ${listed(dropped, 20)}.` : "Nothing was dropped. Give ids, or --all.",
});

export const UNDO_COMMANDS = [list, show, restore, drop];
