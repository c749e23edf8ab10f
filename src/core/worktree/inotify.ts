// Linux queues an event before the call that caused it returns. Reading the queue directly therefore shows all that has
// happened, at once, and shows an overflow. `fs.watch` gives neither.

import { dlopen } from "bun:ffi";
import { Failure } from "../base/failure.ts";
import { once } from "../base/once.ts";
import { kindOf } from "../shell/disk.ts";
import { isMisnamed } from "./texts.ts";
import type { Watcher } from "./watcher.ts";
import { PENDING_LIMIT } from "./watcher.ts";

const NONBLOCK_CLOEXEC = 0o4000 | 0o2000000;
/** Modify, attrib, close after writing, both halves of a move, create and delete. */
const CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200;
const ONLY_A_FOLDER = 0x1000000 | 0x2000000;
const UNMOUNT_OR_OVERFLOW = 0x2000 | 0x4000;
const WATCH_ENDED = 0x8000;
const HEADER_BYTES = 16;
/** Often enough that a build rarely fills the queue. */
const DRAIN_MS = 250;

/** One for the process, since a user may have only so many. */
const queue = once(() => {
  const { symbols } = dlopen("libc.so.6", {
    inotify_init1: { args: ["i32"], returns: "i32" },
    inotify_add_watch: { args: ["i32", "ptr", "u32"], returns: "i32" },
    inotify_rm_watch: { args: ["i32", "i32"], returns: "i32" },
    read: { args: ["i32", "ptr", "usize"], returns: "i32" },
  });
  const fd = symbols.inotify_init1(NONBLOCK_CLOEXEC);
  if (fd < 0) throw new Failure("no_watch", "No more files can be watched.");
  setInterval(drain, DRAIN_MS).unref();
  return { ...symbols, fd, buffer: Buffer.alloc(64 * 1024) };
});

/** For each watch, who has it and under which path. */
const subscribers = new Map<number, Map<InotifyWatcher, string>>();

function drain(): void {
  const { read, fd, buffer } = queue();
  for (let size = read(fd, buffer, buffer.length); size > 0; size = read(fd, buffer, buffer.length)) {
    for (let at = 0; at < size; at += HEADER_BYTES + buffer.readUInt32LE(at + 12)) {
      const [watch, mask, start] = [buffer.readInt32LE(at), buffer.readUInt32LE(at + 4), at + HEADER_BYTES];
      if (mask & UNMOUNT_OR_OVERFLOW)
        for (const own of subscribers.values()) for (const watcher of own.keys()) watcher.pending = undefined;
      else if (mask & WATCH_ENDED) subscribers.delete(watch);
      else if (buffer.readUInt32LE(at + 12) > 0) {
        const name = buffer.toString("utf8", start, buffer.indexOf(0, start));
        for (const [watcher, folder] of subscribers.get(watch) ?? [])
          if ((watcher.pending?.add(`${folder}/${name}`).size ?? 0) > PENDING_LIMIT) watcher.pending = undefined;
      }
    }
  }
}

export class InotifyWatcher implements Watcher {
  /** Undefined once an event has been lost. */
  pending: Set<string> | undefined = new Set();

  add(folder: string): void {
    const { inotify_add_watch, fd } = queue();
    const watch = inotify_add_watch(fd, Buffer.from(`${folder}\0`), CHANGES | ONLY_A_FOLDER);
    if (watch >= 0) subscribers.getOrInsert(watch, new Map()).set(this, folder);
    // One that has just gone shows as a change in its parent.
    else if (kindOf(folder) === "folder" || isMisnamed(folder))
      throw new Failure("no_watch", `${folder} cannot be watched.`);
  }

  async changes(): Promise<Set<string> | "lost"> {
    drain();
    const paths = this.pending;
    this.pending &&= new Set();
    return paths ?? "lost";
  }

  close(): void {
    for (const [watch, own] of subscribers) {
      if (!own.delete(this) || own.size > 0) continue;
      subscribers.delete(watch);
      queue().inotify_rm_watch(queue().fd, watch);
    }
  }
}
