// What restoring a file would change, as a unified diff.

import { readFileSync, readlinkSync } from "node:fs";
import { inBytes } from "../../core/base/words.ts";
import type { Project } from "../../core/project/project.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import { textOf } from "../../core/worktree/texts.ts";
import { readContent } from "./contents.ts";
import type { Entry, EntryFile } from "./entries.ts";
import { MEGABYTE } from "./limits.ts";
import { isInPlace, isLink, statIn } from "./restore.ts";
import { isSecret } from "./undone.ts";

/** The time that a diff takes grows with the square of what differs. */
const SHOWN = { bytes: MEGABYTE, lines: 20_000 };

const { createPatch } = Reflect.get(Bun, "diff") as { createPatch(from: string, to: string): string };

export interface FileDiff extends EntryFile {
  /** From the file as it is now to what restoring gives. */
  diff: string | null;
  /** In place of a diff, or beside one. */
  remark: string | null;
}

async function compared(entry: Entry, kept: EntryFile, project: Project): Promise<{ diff?: string; remark?: string }> {
  const [{ root, kind, file }, { path, mode, bytes, content }] = [entry, kept];
  const now = statIn(root, path);
  const keptBytes = (): Buffer => (content ? readContent(project, content) : file ? readFileSync(file) : Buffer.of());
  if (mode !== 0 && !file && !content) return { remark: "no copy is kept: it was too large, or has been erased" };
  if (file ? haveSameBytes(file, `${root}/${path}`) : await isInPlace(root, kept))
    return { remark: "already as it was" };
  if (isSecret(root, path)) return { remark: `holds secrets, and is not shown (${inBytes(bytes)})` };
  if (isLink(mode)) return { remark: `a link to ${file ? readlinkSync(file) : keptBytes()}` };
  const large = { remark: `too large to show (${inBytes(bytes)})` };
  if (Math.max(bytes, now?.size ?? 0) > SHOWN.bytes) return large;
  const [from, to] = [now?.isFile() ? textOf(readFileSync(`${root}/${path}`)) : "", textOf(keptBytes())];
  if (from === undefined || to === undefined) return { remark: `not text (${inBytes(bytes)})` };
  if (from && to && (from + to).split("\n").length > SHOWN.lines) return large;
  // A person must see an undone write exactly, to judge it. A key is known only whole, so a diff is too late to redact.
  const patch = (kind === "undone" ? createPatch(from, to) : createPatch(redact(from), redact(to))).trimEnd();
  if (!patch && from !== to) return { remark: "differs only in secrets, which are not shown" };
  const modes = now?.isFile() && content ? [now.mode, mode].map((one) => (one & 0o777).toString(8)) : [];
  return {
    diff: patch || undefined,
    remark: modes[0] === modes[1] ? undefined : `mode ${modes.join(" to ")}`,
  };
}

export async function diffOf(entry: Entry, kept: EntryFile, project: Project): Promise<FileDiff> {
  const { diff = null, remark = null } = await compared(entry, kept, project);
  return { ...kept, diff, remark };
}
