// Each process that has a database open keeps an empty file in the state. SQLite's locks and log do not reach into a
// container on another kernel, so two kernels take turns by these files; and whoever replaces a database waits by them
// until it is alone. A process shows itself first and looks second, so of two that arrive together one sees the other.
import { mkdirSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { codeOf, Failure } from "../base/failure.ts";
import { namesIn, statIfThere } from "../base/files.ts";
import { here, isAlive, isOtherKernel, type Whereabouts } from "./kernel.ts";

export const PRESENCE_FOLDER = "in-use";

const BEAT_MS = 5000;
/** After this much silence a process that cannot be asked after is taken for dead. */
const SILENCE_MS = 2 * 60_000;
/** And after this much, its id is taken to be another process's by now. */
const LONG_SILENCE_MS = 60 * 60_000;
/** A service gives way within a second. Anything else may stay for minutes, which no hook can wait out. */
const KERNEL_PATIENCE_MS = 1500;
const WAITS = ".waits";

interface Other extends Whereabouts {
  path: string;
  wantsAlone: boolean;
}

class Presence {
  holds = 0;
  private readonly folder: string;
  /** Starts with the time, so that names sort in the order of arrival. */
  private readonly name: string;
  private file: string | undefined;
  private beatAt = Date.now();
  private timer: Timer | undefined;

  constructor(
    stateDir: string,
    private readonly wantsAlone: boolean,
  ) {
    const { kernel, namespace, pid } = here();
    this.folder = `${stateDir}/${PRESENCE_FOLDER}`;
    this.name = [Date.now(), kernel, namespace, pid, wantsAlone ? "alone" : "shared"].join("_");
  }

  enter(patienceMs: number): void {
    for (const since = Date.now(); ; Bun.sleepSync(5 + 20 * Math.random())) {
      this.show(this.name);
      const [other] = this.rivals((name) => !name.endsWith(WAITS) || name < this.name);
      if (!other) break;
      this.show(this.name + WAITS);
      const limit = isOtherKernel(other) && !this.wantsAlone ? Math.min(patienceMs, KERNEL_PATIENCE_MS) : patienceMs;
      if (Date.now() - since < limit) continue;
      this.leave();
      throw refusalFor(other);
    }
    this.timer = setInterval(() => this.beat(), BEAT_MS).unref();
  }

  leave(): void {
    clearInterval(this.timer);
    if (this.file) forget(this.file);
  }

  isWanted(): boolean {
    return this.rivals((name) => name.endsWith(WAITS)).length > 0;
  }

  beat(): void {
    const silence = Date.now() - this.beatAt;
    if (!this.file || silence < BEAT_MS / 2) return;
    this.beatAt = Date.now();
    try {
      truncateSync(this.file);
    } catch (error) {
      if (codeOf(error) !== "ENOENT" || silence < SILENCE_MS || !statIfThere(this.folder)) return;
      // Even closing a database writes to it, from a picture of it that may no longer hold.
      console.error("rutter: This process was suspended, and another has taken over the store. Run it again.");
      process.kill(process.pid, "SIGKILL");
    }
  }

  private show(name: string): void {
    const path = `${this.folder}/${name}`;
    try {
      if (this.file) renameSync(this.file, path);
      else {
        if (!statIfThere(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        writeFileSync(path, "", { mode: 0o600 });
      }
      this.file = path;
    } catch (error) {
      // Where the state cannot be written it can still be read.
      if (this.wantsAlone) throw error;
    }
  }

  /** The living processes that this one cannot work beside. */
  private rivals(counts: (name: string) => boolean): Other[] {
    return namesIn(this.folder).flatMap((name) => {
      const [, kernel = "", namespace = "", pid, mode = ""] = name.split("_");
      const path = `${this.folder}/${name}`;
      const other = { kernel, namespace, pid: Number(pid), path, wantsAlone: mode.startsWith("alone") };
      const isRival = this.wantsAlone || other.wantsAlone || isOtherKernel(other);
      if (!mode || !isRival || path === this.file || !counts(name)) return [];
      // Both times are the file system's, since two kernels' clocks can be minutes apart.
      const now = (this.file && statIfThere(this.file)?.ctimeMs) || Date.now();
      const silence = now - (statIfThere(path)?.mtimeMs ?? now);
      const lives = isAlive(other);
      if (lives !== false && silence < (lives ? LONG_SILENCE_MS : SILENCE_MS)) return other;
      forget(path);
      return [];
    });
  }
}

function forget(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch {
    // It lapses in time.
  }
}

function refusalFor(other: Other): Failure {
  if (isAlive(other))
    return new Failure("store_busy", `Process ${other.pid} is still using the store. Try again when it has ended.`);
  return new Failure(
    "store_elsewhere",
    "The store is in use from another container or machine, and only one side can use it safely at a time. " +
      `Try again when Rutter is idle there. If it was killed there, wait two minutes or delete ${other.path}.`,
  );
}

const presences = new Map<string, Presence>();

function hold(stateDir: string, presence: Presence): Disposable {
  presences.set(stateDir, presence);
  presence.holds++;
  let isHeld = true;
  return {
    [Symbol.dispose]() {
      if (!isHeld) return;
      isHeld = false;
      if (--presence.holds > 0) return;
      presences.delete(stateDir);
      presence.leave();
    },
  };
}

function entered(stateDir: string, wantsAlone: boolean, patienceMs: number): Presence {
  const presence = new Presence(stateDir, wantsAlone);
  presence.enter(patienceMs);
  return presence;
}

/** Hold this for as long as a database in the state is open. */
export const bePresent = (stateDir: string, patienceMs: number): Disposable =>
  hold(stateDir, presences.get(stateDir) ?? entered(stateDir, false, patienceMs));

/** While this is held no other process has a database open, or can open one. Close this process's own first. */
export const beAlone = (stateDir: string): Disposable => hold(stateDir, entered(stateDir, true, 15_000));

/** Timers do not run during a long stretch of writing. */
export function stillPresent(): void {
  for (const presence of presences.values()) presence.beat();
}

/** Whether another process waits for this one to close its databases. */
export const isStateWanted = (stateDir?: string): boolean =>
  presences.entries().some(([own, presence]) => own === (stateDir ?? own) && presence.isWanted());
