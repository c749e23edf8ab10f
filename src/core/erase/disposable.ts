// Drops the copies of a text from all that can be done without. It walks the state itself, so that a file which nobody
// has listed is reached too.
import { readdirSync, rmSync } from "node:fs";
import { codeOf } from "../base/failure.ts";
import { sizeOf } from "../base/stat.ts";
import type { Context } from "../operation/context.ts";
import { ensureState, hasState } from "../project/state.ts";
import { redact } from "../secrets/redaction.ts";
import type { Inventory } from "../store/inventory.ts";
import { discardDatabase } from "../store/open.ts";
import { Phrases, replacing } from "../store/phrases.ts";
import { fileHolds, piecesOf, scrub, TELLING_LENGTH } from "../store/traces.ts";
import { noteErased } from "./erased-texts.ts";

function* filesUnder(stateDir: string, folder: string, spared: string[]): Generator<string> {
  for (const entry of readdirSync(`${stateDir}/${folder}`, { withFileTypes: true })) {
    const name = folder + entry.name;
    if (spared.some((start) => name.startsWith(start)) || name.endsWith(".lock")) continue;
    if (entry.isDirectory()) yield* filesUnder(stateDir, `${name}/`, spared);
    else if (entry.isFile()) yield name;
  }
}

function dropFiles(stateDir: string, inventory: Inventory, pieces: string[], phrases: string[]): void {
  const spared = [
    ...inventory.durable.flatMap(({ database, companions = [], folder }) =>
      [database?.file ?? [], companions, folder ?? []].flat(),
    ),
    ...inventory.expendable.map(({ file }) => file),
    ...inventory.scratch.flatMap(({ folder, erase }) => (erase ? folder : [])),
    ...inventory.bookkeeping,
  ];
  for (const name of [...filesUnder(stateDir, "", spared)]) {
    const path = `${stateDir}/${name}`;
    const { mirrorsFiles, decode } = inventory.scratch.find(({ folder }) => folder && name.startsWith(folder)) ?? {};
    try {
      if (!fileHolds(path, mirrorsFiles ? phrases : [...pieces, ...phrases], decode)) continue;
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
    }
    if (/\.db(?:-wal)?$/.test(name)) discardDatabase(path.replace(/-wal$/, ""));
    else rmSync(path, { force: true });
  }
}

/** A line of no sentence, such as a password on its own, is among no text's pieces. */
const tellingLinesOf = (text: string): string[] =>
  text.split("\n").flatMap((line) => (line.trim().length >= TELLING_LENGTH ? line.trim() : []));

/** What is read again is redacted before it is compared. A secret that is known for one is gone by then. */
const asStored = (phrase: string): string[] => [
  phrase,
  ...(/^\[[^\]]*\]$/.test(redact(phrase)) ? [] : [redact(phrase)]),
];

/** Call while the texts are still stored, so that a failure here can be made good. A `phrase` counts however short it is. */
export async function eraseDisposable(context: Context, texts: string[], phrase?: Phrases): Promise<void> {
  const { project, resources } = context;
  // Transcripts that are read later may hold it.
  if (phrase) ensureState(project);
  if (!hasState(project)) return;
  const inventory = await context.inventory();
  const pieces = [...new Set([...texts, ...(phrase?.all ?? [])].flatMap(piecesOf))];
  noteErased(project, [...pieces, ...texts.flatMap(tellingLinesOf), ...(phrase?.spellings ?? []).flatMap(asStored)]);
  for (const { erase } of inventory.scratch) await erase?.(project);
  const copies = new Phrases([...pieces, ...(phrase?.all ?? [])]);
  for (const { file, open } of inventory.expendable) {
    if (sizeOf(`${project.stateDir}/${file}`) === 0) continue;
    const store = resources.use(open);
    store.write((db) => {
      for (const [table, column] of store.textColumns)
        db.query(`DELETE FROM ${table} WHERE ${copies.mayBeIn(`${table}.${column}`)}`).run(copies.sought);
      if (phrase) replacing(phrase).erase(db);
    });
    // A log that is still being read is emptied at its next checkpoint.
    store.use((db) => scrub(db, []));
  }
  dropFiles(project.stateDir, inventory, pieces, phrase?.spellings ?? []);
}
