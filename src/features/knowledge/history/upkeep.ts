// Switches history on and off, keeps it up to date, and erases from it. All of these take the base's lock.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import { ErasedTexts, erasedSoFar } from "../../../core/erase/erased-texts.ts";
import type { Context } from "../../../core/operation/context.ts";
import { logFailure } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { ensureState } from "../../../core/project/state.ts";
import { explain } from "../../../core/store/explain.ts";
import { tryLock } from "../../../core/store/lock.ts";
import { startIndexer } from "../indexer-link.ts";
import { COMMITS, fileOf, HISTORY_BASES, HISTORY_FOLDER, type HistoryBase, isOn, SESSIONS } from "./bases.ts";
import { Cleaner } from "./cleaner.ts";
import { unreadCommits } from "./commits.ts";
import { unreadSessions } from "./sessions.ts";
import { discardHistory, type HistoryStore, withHistory } from "./store.ts";

const LOCK_PATIENCE_MS = 10 * 60 * 1000;
const POLL_MS = 100;
/** Finding out what is new takes longer than this only among thousands of transcripts. */
const SLOW_LOOK_MS = 250;
/** A slow look then holds for this many times its own duration. */
const LOOK_HOLDS = 200;

/** How far a base is behind. `remaining` is null while another process reads. */
export interface Lag {
  remaining: number | null;
  problem?: string;
}

export interface Learned {
  sessions: number;
  commits: number;
}

const lockPath = (project: Project, base: HistoryBase): string => join(project.stateDir, fileOf(base, "lock"));

function takeTurn(project: Project, base: HistoryBase): Disposable {
  const lock = tryLock(lockPath(project, base), LOCK_PATIENCE_MS);
  if (lock) return lock;
  throw new Failure("knowledge_base_busy", `Another process is still reading ${base.origin}. Try again later.`);
}

/** Also finishes an erase that was cut short. */
function applyErasures(project: Project, store: HistoryStore): void {
  const soFar = erasedSoFar(project);
  if ((store.note("erased") ?? 0) === soFar) return;
  const erased = new ErasedTexts(project);
  store.rewrite((text) => erased.without(text));
  store.setNote("erased", soFar);
}

/** Call with the lock. Gives how much it left unread, which is all of it where that is much and `isHurried`. */
function takeIn(context: Context, base: HistoryBase, { isHurried = false, isFull = false }): Promise<number> | number {
  const { project, onProgress } = context;
  if (!isOn(project, base)) return 0;
  return withHistory(project, base, async (store) => {
    applyErasures(project, store);
    const began = Date.now();
    const { ms = 0, at = 0 } = store.note<{ ms: number; at: number }>("look") ?? {};
    if (isHurried && ms > SLOW_LOOK_MS && Math.abs(began - at) < ms * LOOK_HOLDS) return 0;
    const unread = await (base === SESSIONS ? unreadSessions : unreadCommits)(context, store, isFull);
    if (isHurried && !unread.isLittle) return unread.count;
    const look = { ms: base === SESSIONS ? Date.now() - began : 0, at: began };
    const cleaner = unread.batches.length > 0 ? new Cleaner(project) : undefined;
    for (const [done, batch] of unread.batches.entries()) {
      // Whoever switches it off is waiting for the lock.
      if (!cleaner || !isOn(project, base)) return 0;
      onProgress?.(`Reading ${base.origin}`, done, unread.batches.length);
      store.write(() => batch(cleaner));
    }
    if (cleaner) store.setNote("changed", new Date().toISOString());
    store.setNote("look", look);
    return 0;
  });
}

/** Returns when all of it is searchable. With `isFull`, transcripts are read from their starts. */
export async function catchUp(context: Context, bases: HistoryBase[], isFull = false): Promise<void> {
  const { project, surface } = context;
  const wanted = bases.filter((base) => isOn(project, base));
  // On another core meanwhile. Whichever process comes second finds nothing left to read.
  if (wanted.length > 1 && surface !== "indexer") startIndexer(project, "commits");
  for (const base of wanted) {
    using _turn = takeTurn(project, base);
    await takeIn(context, base, { isFull });
  }
}

/** Takes in a little itself. More goes to the indexer, which it waits for only so long. */
export async function freshen(context: Context, base: HistoryBase, patienceMs: number): Promise<Lag> {
  const { project } = context;
  const attempt = async (): Promise<number | null> => {
    using turn = tryLock(lockPath(project, base));
    return turn ? await takeIn({ ...context, onProgress: undefined }, base, { isHurried: true }) : null;
  };
  try {
    let remaining = await attempt();
    if (remaining) startIndexer(project, "history");
    for (const deadline = Date.now() + patienceMs; remaining !== 0 && Date.now() < deadline; ) {
      await Bun.sleep(POLL_MS);
      remaining = await attempt();
    }
    return { remaining };
  } catch (error) {
    logFailure(project, "history", error);
    return { remaining: null, problem: explain(error, project.stateDir).message };
  }
}

export async function switchOn(context: Context): Promise<Learned> {
  const { project } = context;
  const bases = project.commonDir ? HISTORY_BASES : [SESSIONS];
  ensureState(project);
  mkdirSync(join(project.stateDir, HISTORY_FOLDER), { recursive: true, mode: 0o700 });
  for (const base of bases) writeFileSync(join(project.stateDir, fileOf(base, "on")), "", { mode: 0o600 });
  await catchUp(context, bases);
  return { sessions: await countIn(project, SESSIONS), commits: await countIn(project, COMMITS) };
}

export const countIn = async (project: Project, base: HistoryBase): Promise<number> =>
  isOn(project, base) ? withHistory(project, base, (store) => store.threads()) : 0;

export function switchOff(project: Project, base: HistoryBase): void {
  rmSync(join(project.stateDir, fileOf(base, "on")), { force: true });
  // At once too, in case this is killed while it waits.
  discardHistory(project, base);
  using _turn = takeTurn(project, base);
  discardHistory(project, base);
}

export async function eraseFromHistory(project: Project): Promise<void> {
  for (const base of HISTORY_BASES) {
    if (sizeOf(join(project.stateDir, fileOf(base, "db"))) === 0) continue;
    using _turn = takeTurn(project, base);
    await withHistory(project, base, (store) => applyErasures(project, store));
  }
}
