import { resolve } from "node:path";
import { Failure, messageOf } from "../../../core/base/failure.ts";
import { decodeText, readText, statIfThere } from "../../../core/base/files.ts";
import { readStdin } from "../../../core/base/stdin.ts";
import type { Context } from "../../../core/operation/context.ts";
import { ensureState } from "../../../core/project/state.ts";
import { explain } from "../../../core/store/explain.ts";
import { load as loadKnowledge } from "../../knowledge/index.ts";
import { settleAnchors } from "../anchors/table.ts";
import { isNoteFile } from "../markdown-files.ts";
import type { MemoryStore } from "../store.ts";
import { MemoryView } from "../view.ts";
import { type Foreign, linesOf } from "./foreign.ts";
import { parseImport } from "./format.ts";
import { type MergeCounts, mergeLines } from "./merge.ts";
import { type ImportedNotes, importNotes } from "./notes/run.ts";
import { readZikaron, zikaronDatabaseAt } from "./zikaron.ts";

export interface Imported extends Omit<ImportedNotes, "fresh"> {
  ignored_fields: string[];
  knowledge_bases: string[];
  /** Of the new ones from notes, the decision records that are superseded or were never in force. */
  not_current: number;
  text_only: string | null;
}

const FILE_LIMIT = 512 * 1024 * 1024;

async function readSource(file: string): Promise<string> {
  if (file === "-") return decodeText(await readStdin(FILE_LIMIT), "Standard input");
  // A pipe, as from `<(…)`, has no size to check first.
  if (statIfThere(file)?.isFIFO())
    throw new Failure("not_a_file", `${file} is a pipe. Pipe it in, and name the file -.`);
  const text = readText(file, { limit: FILE_LIMIT });
  if (text === undefined) throw new Failure("no_file", `There is no file ${file}.`);
  return text;
}

/** Null once all are embedded. The memories are committed by now, so a failure is reported and not thrown. */
async function embedAll(store: MemoryStore, { project, onProgress }: Context): Promise<string | null> {
  try {
    await (await import("../../../core/retrieval/catch-up.ts")).catchUp(project, [store.db], onProgress);
    return null;
  } catch (error) {
    return explain(error, project.stateDir).message;
  }
}

/** Returns the names of those added. A folder in the other tool's project is looked for in this one first. */
async function adoptCorpora({ corpora, skipped }: Foreign, context: Context): Promise<string[]> {
  const added: string[] = [];
  for (const corpus of corpora) {
    try {
      if ("problem" in corpus) throw new Error(`${corpus.problem}.`);
      const isHere = statIfThere(resolve(context.project.root, corpus.definition.path)) || !statIfThere(corpus.root);
      const definition = { ...corpus.definition, path: isHere ? corpus.definition.path : corpus.root };
      if (await (await loadKnowledge()).adoptCorpus(context, corpus.name, definition)) added.push(corpus.name);
    } catch (error) {
      skipped.push(`The knowledge base ${corpus.name}: ${messageOf(error)}`);
    }
  }
  return added;
}

export function importLines(exported: string[], context: Context): void {
  const view = new MemoryView(context);
  view.store.write(() => mergeLines(view.store, parseImport(exported.join(""), "The backup's").lines));
  settleAnchors(view);
}

async function importRecords(
  file: string,
  foreign: Foreign | undefined,
  context: Context,
): Promise<Partial<Imported> & MergeCounts> {
  const { lines, ignoredFields, redacted } = foreign
    ? { ...linesOf(foreign), ignoredFields: [] }
    : { ...parseImport(await readSource(file), file === "-" ? "Standard input" : file), redacted: [] };
  ensureState(context.project);
  const view = new MemoryView(context);
  const counts = view.store.write(() => mergeLines(view.store, lines));
  settleAnchors(view);
  const knowledge_bases = foreign ? await adoptCorpora(foreign, context) : [];
  return { ...counts, ignored_fields: ignoredFields, redacted, knowledge_bases, skipped: foreign?.skipped ?? [] };
}

async function importAny(file: string, context: Context): Promise<Partial<Imported> & MergeCounts> {
  const stats = file === "-" ? undefined : statIfThere(file);
  const database = stats && zikaronDatabaseAt(resolve(file));
  if (database) return importRecords(file, readZikaron(database), context);
  if (!stats || !(stats.isDirectory() || isNoteFile(file))) return importRecords(file, undefined, context);
  const { fresh, ...imported } = await importNotes(resolve(file), context);
  return { ...imported, not_current: fresh.filter(({ state }) => state !== "live").length };
}

export async function importFrom(file: string, context: Context): Promise<Imported> {
  const imported = await importAny(file, context);
  const nothing = {
    not_current: 0,
    gone: 0,
    ignored_fields: [],
    redacted: [],
    knowledge_bases: [],
    left_out: [],
    skipped: [],
  };
  return { ...nothing, ...imported, text_only: await embedAll(new MemoryView(context).store, context) };
}
