// Brings a view's text into line with the files. Each batch commits by itself, and what is left to do is always
// found afresh by comparing the two, so a kill at any point loses nothing.
import { lstatSync } from "node:fs";
import { packed } from "../../../core/retrieval/passages.ts";
import type { Corpus } from "../corpora.ts";
import { addDocument, documentWith } from "../documents.ts";
import { formatOf, languageOf } from "../formats/kinds.ts";
import { type FileRecord, putFile, type Report, type View } from "../view.ts";
import { readContent } from "./content.ts";
import { Readers, type Reading, readHere } from "./readers.ts";
import { type Found, type Survey, sizeCap, survey as surveyOf } from "./survey.ts";

const BATCH_BYTES = 400_000;
/** What handling a file costs apart from its size, in bytes' worth. */
const FILE_COST = 500;
/** The number of batches that repays starting readers. */
const SHARED_FROM = 2;
/** With this many chunks the totals are slow to count, and a few files hardly move them. */
const SETTLED_FROM = 50_000;

export interface Changes {
  /** Undefined where only some files were looked at. */
  survey?: Survey;
  changed: Found[];
  gone: string[];
}

/** A small notebook is as quick as any text, whereas a small PDF or zip can hold very much. */
const isSlow = ({ path }: Found): boolean => ["pdf", "word"].includes(formatOf(path));
const costOf = (file: Found): number => (isSlow(file) ? BATCH_BYTES + 1 : file.bytes + FILE_COST);

export function changesIn(view: View, survey: Survey): Required<Changes> {
  const known = view.signatures();
  const changed = survey.files.filter(({ path, signature }) => known.get(path) !== signature);
  for (const { path } of survey.files) known.delete(path);
  // Those that are slow to read should not hold up the rest.
  return { survey, changed: changed.sort((a, b) => Number(isSlow(a)) - Number(isSlow(b))), gone: [...known.keys()] };
}

function isGone(path: string): boolean {
  try {
    return !lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

/** The changes at these paths alone. Undefined unless each is gone or is one of the corpus's files. */
export async function changesAt(
  view: View,
  root: string,
  corpus: Corpus,
  paths: string[],
): Promise<Changes | undefined> {
  const { gone = [], there: only = [] } = Object.groupBy(paths, (path) =>
    isGone(`${root}/${path}`) ? "gone" : "there",
  );
  const { files } = only.length > 0 ? await surveyOf(root, corpus, { only }) : { files: [] };
  if (files.length < only.length) return undefined;
  return {
    changed: files.filter(({ path, signature }) => view.signatureOf(path) !== signature),
    gone: gone.filter((path) => view.signatureOf(path) !== undefined),
  };
}

/** Whether a caller can be kept waiting for them. */
export const areFew = ({ changed, gone }: Changes): boolean =>
  changed.reduce((sum, file) => sum + costOf(file), gone.length * 4 * FILE_COST) <= BATCH_BYTES;

type Read = (path: string, bytes: Uint8Array) => Promise<Reading>;

/** Reads the file, and returns the step that records it, to be run in a transaction. */
async function prepare(view: View, root: string, read: Read, found: Found): Promise<() => FileRecord> {
  const { path } = found;
  const content = readContent(root, path, sizeCap(view.definition, path));
  if (!content) return () => ({ ...found, document: null, skipped: "unreadable" });
  const { bytes, digest, signature } = content;
  const record = { path, signature, bytes: bytes.length, document: null, skipped: null };
  const analysed = documentWith(view.index, digest) ? undefined : await read(path, bytes);
  if (typeof analysed === "string") return () => ({ ...record, skipped: analysed });
  return () => {
    const document = documentWith(view.index, digest) ?? (analysed && addDocument(view.index, digest, analysed));
    // Another view dropped the document meanwhile, so the file is left to be read again.
    return document ? { ...record, document } : { ...record, signature: "" };
  };
}

/** Each item's result in order, while the work on up to `lead` later ones is under way. */
async function* begunAhead<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
  lead: number,
): AsyncGenerator<Result> {
  const begun: Promise<Result>[] = [];
  for (const item of items) {
    const result = work(item);
    // Its failure is thrown when its turn comes.
    result.catch(() => undefined);
    if (begun.push(result) > lead) yield begun.shift() as Promise<Result>;
  }
  yield* begun;
}

function mainLanguage({ files }: Survey): string | undefined {
  const byLanguage = Map.groupBy(files, ({ path }) => languageOf(path));
  return [...byLanguage].find(([, own]) => own.length > files.length / 2)?.[0];
}

function reportOf(view: View, survey: Survey | undefined, before: Report | undefined): Report | undefined {
  const found = survey ? { git_mode: survey.git_mode, skips: survey.skips, language: mainLanguage(survey) } : before;
  const isSettled = !survey && before && before.textChunks > SETTLED_FROM;
  const { typicalLength, textChunks, moduleChunks } = isSettled ? before : view.totals();
  return found && { ...found, typicalLength, textChunks, moduleChunks, at: new Date().toISOString() };
}

/** Call with the view's lock held. Writes nothing when nothing has changed. */
export async function applyChanges(view: View, root: string, projectRoot: string, changes: Changes): Promise<void> {
  const { survey, changed, gone } = changes;
  const { index } = view;
  const before = view.progress();
  let remaining = changed.length + gone.length;
  const isAsReported =
    !survey ||
    (before.report?.git_mode === survey.git_mode &&
      Bun.deepEquals(before.report.skips, survey.skips) &&
      before.report.language === mainLanguage(survey));
  if (remaining === 0 && before.remaining === 0 && isAsReported) return;
  view.setProgress(remaining);
  const { id } = view.progress();

  /** False once the view has been dropped. */
  const commit = (count: number, work: () => void): boolean =>
    index.write(() => {
      if (view.progress().id !== id) return false;
      work();
      remaining -= count;
      view.setProgress(remaining);
      return true;
    });

  for (const paths of packed(gone, () => 4 * FILE_COST, BATCH_BYTES)) {
    const removeAll = (): void => {
      for (const path of paths) putFile(index, id, path);
    };
    if (!commit(paths.length, removeAll)) return;
  }
  const batches = packed(changed, costOf, BATCH_BYTES);
  using readers = batches.length >= SHARED_FROM ? new Readers(projectRoot) : undefined;
  const read: Read = (path, bytes) => readers?.read(path, bytes) ?? readHere(projectRoot, path, bytes);
  const prepareAll = (files: Found[]) => Promise.all(files.map((file) => prepare(view, root, read, file)));
  for await (const steps of begunAhead(batches, prepareAll, 2 * (readers?.count ?? 0))) {
    const recordAll = (): void => {
      for (const record of steps.map((step) => step())) putFile(index, id, record.path, record);
    };
    if (!commit(steps.length, recordAll)) return;
  }
  const report = reportOf(view, survey, before.report);
  commit(0, () => view.setProgress(0, report));
}
