// For macOS, where one watch covers a whole tree and its events come some time later.

import type { FSWatcher } from "node:fs";
import { mkdirSync, rmSync, watch, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { within } from "../base/pause.ts";
import type { Watcher } from "./watcher.ts";
import { PENDING_LIMIT } from "./watcher.ts";

export class RecursiveWatcher implements Watcher {
  private readonly watches: FSWatcher[];
  private readonly folders = new Set<string>();
  private readonly awaited = new Map<string, () => void>();
  private pending: Set<string> | undefined = new Set();

  constructor(
    root: string,
    private readonly markerDir: string,
  ) {
    const lose = (): void => {
      this.pending = undefined;
    };
    const note = (_: string, name: string | null): void => {
      const path = `${root}/${name}`;
      if (!name || (this.folders.has(dirname(path)) && (this.pending?.add(path).size ?? 0) > PENDING_LIMIT)) lose();
    };
    mkdirSync(markerDir, { recursive: true, mode: 0o700 });
    this.watches = [
      watch(root, { recursive: true, persistent: false }, note).on("error", lose),
      watch(markerDir, { persistent: false }, (_, name) => this.awaited.get(name ?? "")?.()).on("error", lose),
    ];
  }

  add(folder: string): void {
    this.folders.add(folder);
  }

  async changes(patienceMs: number): Promise<Set<string> | "lost" | "late"> {
    // Events keep their order from one batch to the next, but not within one, so it takes two markers.
    if (!(await this.passMarker(patienceMs / 2)) || !(await this.passMarker(patienceMs / 2))) return "late";
    const paths = this.pending;
    this.pending &&= new Set();
    return paths ?? "lost";
  }

  close(): void {
    for (const one of this.watches) one.close();
  }

  /** Causes an event, and says whether it arrived, behind all earlier ones. */
  private async passMarker(patienceMs: number): Promise<boolean> {
    const name = crypto.randomUUID();
    const arrival = new Promise<true>((resolve) => this.awaited.set(name, () => resolve(true)));
    try {
      writeFileSync(`${this.markerDir}/${name}`, "");
      rmSync(`${this.markerDir}/${name}`);
      return (await within(patienceMs, arrival)) ?? false;
    } finally {
      this.awaited.delete(name);
    }
  }
}
