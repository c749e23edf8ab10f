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
import { NOTHING_UNREAD, type Unread } from "./unread.ts";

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

/** All that is new, that only if it is little, or everything again. */
type Reading = "whole" | "hurried" | "full";

export interface Learned {
  sessions: number;
  commits: number;
}

const lockPath = (project: Project, base: HistoryBase): string => join(project.stateDir, fileOf(base, "lock"));

/** Without blocking, since the holder may be another call in this process. */
async function takeTurn(project: Project, base: HistoryBase): Promise<Disposable> {
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; Date.now() < deadline; await Bun.sleep(10)) {
    const lock = tryLock(lockPath(project, base));
    if (lock) return lock;
  }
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

/** Processor time, which a busy machine does not stretch. */
const workedMs = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

async function look(context: Context, base: HistoryBase, store: HistoryStore, how: Reading): Promise<Unread> {
  if (base === COMMITS) return unreadCommits(context, store, how === "full");
  const [from = 0, to = 0] = store.note<number[]>("look holds") ?? [];
  if (how === "hurried" && Date.now() >= from && Date.now() < to) return NOTHING_UNREAD;
  const began = workedMs();
  const unread = await unreadSessions(context, store, how === "full");
  const ms = workedMs() - began;
  if (ms > SLOW_LOOK_MS && unread.isLittle) store.setNote("look holds", [Date.now(), Date.now() + ms * LOOK_HOLDS]);
  return unread;
}

/** Call with the lock. Gives how much it left unread. */
async function takeIn(context: Context, base: HistoryBase, how: Reading): Promise<number> {
  const { project, onProgress } = context;
  if (!isOn(project, base)) return 0;
  return withHistory(project, base, async (store) => {
    applyErasures(project, store);
    const { count, isLittle, batches } = await look(context, base, store, how);
    if (batches.length === 0 || (how === "hurried" && !isLittle)) return count;
    const cleaner = new Cleaner(project);
    for (const [done, batch] of batches.entries()) {
      // Whoever has switched it off is waiting for the lock.
      if (!isOn(project, base)) return 0;
      if (how !== "hurried") onProgress?.(`Reading ${base.origin}`, done, batches.length);
      store.write(() => batch(cleaner));
    }
    if (how !== "hurried") onProgress?.(`Reading ${base.origin}`, batches.length, batches.length);
    store.setNote("changed", new Date().toISOString());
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
    using _turn = await takeTurn(project, base);
    await takeIn(context, base, isFull ? "full" : "whole");
  }
}

/** Takes in a little itself. More goes to the indexer, which it waits for only so long. */
export async function freshen(context: Context, base: HistoryBase, patienceMs: number): Promise<Lag> {
  const { project } = context;
  const attempt = async (): Promise<number | null> => {
    using turn = tryLock(lockPath(project, base));
    return turn ? await takeIn(context, base, "hurried") : null;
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

export async function switchOff(project: Project, base: HistoryBase): Promise<void> {
  rmSync(join(project.stateDir, fileOf(base, "on")), { force: true });
  // At once too, in case this is killed while it waits.
  discardHistory(project, base);
  using _turn = await takeTurn(project, base);
  discardHistory(project, base);
}

export async function eraseFromHistory(project: Project): Promise<void> {
  for (const base of HISTORY_BASES) {
    if (sizeOf(join(project.stateDir, fileOf(base, "db"))) === 0) continue;
    using _turn = await takeTurn(project, base);
    await withHistory(project, base, (store) => applyErasures(project, store));
  }
}
