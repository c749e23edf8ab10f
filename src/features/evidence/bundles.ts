// A folder of evidence for someone else: a session's entries, its receipt and the report. It holds no prompt.

import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { sha256 } from "../../core/base/digest.ts";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { readText, statIfThere, writeAtomically } from "../../core/base/files.ts";
import { version } from "../../core/base/version.ts";
import type { Context } from "../../core/operation/context.ts";
import type { TestCounts } from "../../core/runners/runner.ts";
import { findCredentials } from "../../core/secrets/credentials.ts";
import { redactedData } from "../../core/secrets/redaction.ts";
import { scalar } from "../../core/store/database.ts";
import type { RunFacts, RunText } from "./checks/runs.ts";
import { noteWritten } from "./checks/workspace.ts";
import { entryOf, hashOf, KINDS, ledgerOf, type Row, writableLedger } from "./ledger/ledger.ts";
import { findSession, receiptOf, receiptOutline } from "./receipts.ts";
import { asMarkdown } from "./report/formats.ts";
import { outlineOf } from "./report/outline.ts";
import { xray } from "./report/xray.ts";

const FORMAT = 1;
const FILE_LIMIT = 256 * 1024 * 1024;

const ManifestSchema = v.object({
  format: v.number(),
  session: v.string(),
  files: v.record(v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)), v.string()),
});

/** With its text's salt, an entry can be checked by itself. */
const LineSchema = v.object({
  seq: v.number(),
  at: v.number(),
  kind: v.picklist(KINDS),
  actor: v.string(),
  session: v.string(),
  subject: v.string(),
  facts: v.string(),
  text_digest: v.string(),
  hash: v.string(),
  before: v.string(),
  salt: v.nullish(v.string()),
  body: v.nullish(v.string()),
});
type Line = v.InferOutput<typeof LineSchema>;

export async function createBundle(
  folder: string,
  session: string | undefined,
  base: string | undefined,
  context: Context,
): Promise<{ path: string; session: string; entries: number }> {
  const path = resolve(folder);
  if (statIfThere(path) && readdirSync(path).length > 0 && !statIfThere(join(path, "entries.jsonl")))
    throw new Failure("not_empty", `${folder} holds other files. Name a new or empty folder.`);
  const id = findSession(context, session);
  const receipt = receiptOf(id, context);
  if (receipt.ledger_damage)
    throw new Failure("ledger_damaged", `${receipt.ledger_damage} Run \`rutter ledger verify\`.`);
  const sql = `SELECT * FROM entry LEFT JOIN entry_text USING (seq)
    WHERE session = ? AND kind NOT IN ('call', 'imported', 'erasure') ORDER BY seq`;
  const lines = ledgerOf(context)
    .db.query<Line, [string]>(sql)
    .all(id)
    .map((line) =>
      line.kind === "event" || entryOf<{ from_prompt?: boolean }>(line).facts.from_prompt
        ? { ...line, salt: null, body: null }
        : line,
    );
  noteWritten(context.project, path);
  const report = context.project.commonDir ? redactedData(await xray(base, context)) : undefined;
  const files: Record<string, string> = {
    "entries.jsonl": lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    "receipt.json": `${JSON.stringify(receipt)}\n`,
    "receipt.md": asMarkdown(receiptOutline(receipt)),
    ...(report && { "report.json": `${JSON.stringify(report)}\n`, "report.md": asMarkdown(outlineOf(report)) }),
  };
  for (const [name, text] of Object.entries(files)) writeAtomically(join(path, name), text);
  const digests = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, sha256(text)]));
  const manifest = {
    format: FORMAT,
    rutter: version(),
    created_at: new Date().toISOString(),
    session: id,
    head: report?.head,
    files: digests,
  };
  writeAtomically(join(path, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return { path, session: id, entries: lines.length };
}

export interface Bundle {
  session: string;
  lines: Line[];
  /** What is not as it was written. */
  problems: string[];
  /** What should not be handed on. */
  leaks: string[];
}

const parsed = <Output>(schema: v.GenericSchema<unknown, Output>, text: string | undefined): Output | undefined => {
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  return success ? output : undefined;
};

export function readBundle(folder: string): Bundle {
  // Git may have changed its line ends on the way.
  const read = (name: string): string | undefined =>
    readText(join(folder, name), { limit: FILE_LIMIT })?.replaceAll("\r\n", "\n");
  const manifest = parsed(ManifestSchema, read("manifest.json"));
  if (!manifest)
    throw new Failure(
      "no_bundle",
      `${folder} has no manifest.json of a bundle. \`rutter bundle create\` makes one.`,
      EXIT.usage,
    );
  if (manifest.format > FORMAT)
    throw new Failure("bundle_too_new", `${folder} was made by a newer Rutter. Upgrade Rutter.`, EXIT.usage);
  const bundle: Bundle = { session: manifest.session, lines: [], problems: [], leaks: [] };
  for (const name of new Set([
    "entries.jsonl",
    ...Object.keys(manifest.files),
    ...readdirSync(folder).filter((one) => one !== "manifest.json" && !one.startsWith(".")),
  ])) {
    const isListed = Object.hasOwn(manifest.files, name);
    const text = isListed ? read(name) : undefined;
    if (text === undefined || sha256(text) !== manifest.files[name])
      bundle.problems.push(
        `${name} ${!isListed ? "is not in the manifest" : text === undefined ? "is missing" : "has changed"}.`,
      );
    const [credential] = findCredentials(
      text?.replace(/\\*"(?:key|salt|hash|before|digest|text_digest)\\*":\\*"[\w-]*/g, "") ?? "",
    );
    if (credential) bundle.leaks.push(`${name} holds a credential (${credential.kind}).`);
    if (/\/(?:home|Users)\/[\w.-]+\//.test(text ?? ""))
      bundle.leaks.push(`${name} holds a path in someone's home folder.`);
  }
  for (const [at, text] of (read("entries.jsonl") ?? "").split("\n").filter(Boolean).entries()) {
    const line = parsed(LineSchema, text);
    if (line && hashOf(line) === line.hash && (!line.body || sha256(line.salt + line.body) === line.text_digest))
      bundle.lines.push(line);
    else bundle.problems.push(`Line ${at + 1} of entries.jsonl is not as it was written.`);
  }
  return bundle;
}

function requireSound(folder: string): Bundle {
  const bundle = readBundle(folder);
  if (bundle.problems.length === 0) return bundle;
  throw new Failure("bundle_damaged", `${folder} is damaged. ${bundle.problems[0]} Ask for it again.`);
}

const textOf = ({ body }: Line): Partial<RunText> | undefined =>
  body ? Object(Bun.JSONL.parseChunk(body).values[0]) : undefined;

export interface LastRun {
  outcome: RunFacts["outcome"];
  tests?: TestCounts;
  digest: string;
}

/** By check, or by command. */
export function lastRunsIn({ lines }: Bundle): Map<string, LastRun> {
  const runs = lines
    .filter(({ kind }) => kind === "run")
    .map((line) => ({ ...entryOf<RunFacts>(line as Row).facts, command: textOf(line)?.command }));
  return new Map(
    runs.map(({ check, command, key, outcome, tests, digest }) => [
      String(check ?? command ?? key),
      { outcome, tests, digest },
    ]),
  );
}

export function diffBundles(
  older: string,
  newer: string,
): { check: string; before: LastRun | null; after: LastRun | null }[] {
  const [before, after] = [older, newer].map((folder) => lastRunsIn(requireSound(folder))) as [
    Map<string, LastRun>,
    Map<string, LastRun>,
  ];
  return [...new Set([...before.keys(), ...after.keys()])].map((check) => ({
    check,
    before: before.get(check) ?? null,
    after: after.get(check) ?? null,
  }));
}

/** As entries of a kind of their own, which nothing takes for a local run. */
export function importBundle(
  folder: string,
  isDry: boolean,
  context: Context,
): { added: number; known: number; dry_run: boolean } {
  const { lines } = requireSound(folder);
  const ledger = isDry ? ledgerOf(context) : writableLedger(context);
  const isNew = ({ seq, hash }: Line): boolean =>
    ledger.about("imported", hash, 1).length === 0 &&
    scalar(ledger.db, "SELECT hash FROM entry WHERE seq = ?", seq) !== hash;
  const fresh = (): Line[] => [...new Map(lines.map((line) => [line.hash, line])).values()].filter(isNew);
  const entryFor = (line: Line) => {
    const text = textOf(line);
    const facts = { kind: line.kind, at: line.at, session: line.session, facts: entryOf(line as Row).facts };
    return {
      kind: "imported" as const,
      actor: context.actor,
      session: "imported",
      subject: line.hash,
      facts,
      text,
    };
  };
  const added = isDry ? fresh().length : ledger.append(() => fresh().map(entryFor)).length;
  return { added, known: lines.length - added, dry_run: isDry };
}
