// A backup is a folder laid out like the state, with `backup.json` beside the files.
import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../../base/failure.ts";
import { readOwn, writeAtomically } from "../../base/files.ts";
import { STORE_NAMES } from "../durable.ts";

export const MANIFEST = "backup.json";
export const BACKUP_FORMAT = 1;

const InsidePath = v.pipe(
  v.string(),
  v.check((path) => path.split("/").every((step) => !["", ".", ".."].includes(step))),
);

const PartSchema = v.object({
  count: v.number(),
  /** Of its database; 0 for none. */
  format: v.number(),
  identity: v.number(),
  writes: v.optional(v.number(), 0),
  /** Each file's SHA-256. It is null while an erase rewrites the file. */
  files: v.record(InsidePath, v.nullable(v.string())),
});

export const LineageSchema = v.object({
  /** Random, and kept in the state. */
  clone: v.string(),
  first_commit: v.optional(v.string()),
  /** A digest of its address. */
  origin: v.optional(v.string()),
});

const ManifestSchema = v.object({
  format: v.literal(BACKUP_FORMAT),
  at: v.pipe(v.string(), v.isoTimestamp()),
  reason: v.picklist(["daily", "manual", "before-restore", "before-migration"]),
  project: v.string(),
  lineage: v.optional(LineageSchema),
  /** A store that is left out was not looked at, or could not be read. */
  stores: v.record(v.picklist(STORE_NAMES), PartSchema),
});

export type Part = v.InferOutput<typeof PartSchema>;
export type Lineage = v.InferOutput<typeof LineageSchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type Backup = Manifest & { path: string };

export function readBackup(path: string): Backup {
  const text = readOwn(join(path, MANIFEST));
  if (text === undefined)
    throw new Failure(
      "not_a_backup",
      `${path} is no backup: it has no ${MANIFEST}. \`rutter backup list\` names them.`,
    );
  const found = v.parse(v.fallback(v.pipe(v.string(), v.parseJson()), null), text);
  const { success, output } = v.safeParse(ManifestSchema, found);
  if (success) return { ...output, path };
  if (Object(found).format > BACKUP_FORMAT)
    throw new Failure("store_too_new", `${path} was written by a newer Rutter. Upgrade Rutter. Nothing was changed.`);
  throw damagedBackup(path, MANIFEST);
}

export const damagedBackup = (path: string, file: string): Failure =>
  new Failure(
    "backup_damaged",
    `The backup ${path} is damaged: ${file} is not as it was written. Nothing was changed; choose another from \`rutter backup list\`.`,
  );

export function writeManifest({ path, ...manifest }: Backup): void {
  writeAtomically(join(path, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`, 0o600);
}
