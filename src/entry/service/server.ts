// What both parts of the service share: the socket, the open projects, and when to end.

import { AsyncLocalStorage } from "node:async_hooks";
import { chmodSync, readlinkSync, rmSync } from "node:fs";
import type { Socket } from "bun";
import type { Environment } from "../../core/base/environment.ts";
import { takeEnvironmentFrom } from "../../core/base/environment.ts";
import { EXECUTABLE } from "../../core/base/executable.ts";
import { fileIdentity, statIfThere } from "../../core/base/files.ts";
import { within } from "../../core/base/pause.ts";
import { buildId, version } from "../../core/base/version.ts";
import type { Project } from "../../core/project/project.ts";
import { findProject } from "../../core/project/project.ts";
import { freePageCaches, limitPatience } from "../../core/store/open.ts";
import { lockPath } from "./address.ts";
import type { Opener, OpenProject } from "./projects.ts";
import { Projects } from "./projects.ts";
import type { PartStatus, Reply, ServiceRequest } from "./protocol.ts";
import { lineReader, sending } from "./socket.ts";

/** Within the time that a hook on another kernel waits for a store. */
const TICK_MS = 200;
const QUIET_BEFORE_COLLECTING_MS = 1000;
const STORE_PATIENCE_MS = 50;
const ENDING_LIMIT_MS = 2000;

/** The service's end of one request. */
export interface Connection {
  request: ServiceRequest;
  isClosed: boolean;
  /** Found to be current as the caller connected. */
  checked?: OpenProject;
  /** Shows that the service is at work. */
  beat(): void;
  /** Sends a result ahead of the end, and says whether the caller has passed it on. */
  deliver(result: unknown): Promise<boolean>;
}

export interface Handler {
  open: Opener;
  work(connection: Connection, projects: Projects): Promise<Reply>;
  /** Whether the process has something that it can only let go of by ending. */
  mustEnd?(): boolean;
}

const mountsOf = (pid: number | "self"): string | undefined => {
  try {
    return readlinkSync(`/proc/${pid}/ns/mnt`);
  } catch {
    return undefined;
  }
};

/** Call with the service lock held. */
export async function serve(handler: Handler, socket: string, first: Project): Promise<void> {
  const callers = new AsyncLocalStorage<Environment>();
  takeEnvironmentFrom(() => callers.getStore());
  // Whoever waits for a store here keeps everyone else waiting.
  limitPatience(STORE_PATIENCE_MS);
  const projects = new Projects(handler.open);
  const ownFiles = (): string => [socket, lockPath(socket)].map(fileIdentity).join();
  function binaryNow(): string | undefined {
    const stats = statIfThere(EXECUTABLE);
    return stats && `${stats.ino} ${stats.birthtimeMs} ${stats.mtimeMs}`;
  }
  const [binary, mounts] = [binaryNow(), mountsOf("self")];
  let [lastCallAt, collectedAfter, atWork, isEnding] = [Date.now(), 0, 0, false];

  async function end(): Promise<void> {
    if (isEnding) return;
    isEnding = true;
    try {
      if (ownFiles() === identity) rmSync(socket);
      // Long enough for the reply that announced this to go out.
      await within(ENDING_LIMIT_MS, Promise.all([projects.close(), Bun.sleep(5)]));
    } finally {
      process.exit(0);
    }
  }

  async function replyTo(connection: Connection, { isReplaced }: Peer): Promise<Reply> {
    const { job, pid } = connection.request;
    // Whoever starts the service may just have chosen another model.
    if (job.kind === "open") (await projects.peek(findProject(job.root))?.work)?.isOutdated?.();
    if (isEnding || job.kind === "stop" || isReplaced || handler.mustEnd?.()) {
      void end();
      return "absent";
    }
    if (job.kind === "status") {
      const work = await projects.peek(findProject(job.root))?.work;
      const about = {
        pid: process.pid,
        version: version(),
        build: buildId(),
        socket,
        memory_bytes: process.memoryUsage.rss(),
      };
      return { result: { ...about, ...work?.status?.() } satisfies PartStatus };
    }
    if (job.kind === "release") return projects.release(findProject(job.root)).then(() => ({ result: projects.size }));
    // A caller in a container or a sandbox may see other files at the same paths.
    if (mountsOf(pid) !== mounts) return "declined";
    if (job.kind === "open") return projects.open(findProject(job.root)).then(() => ({ result: null }));
    return handler.work(connection, projects);
  }

  interface Peer {
    read(bytes: Buffer): string | undefined;
    isReplaced?: boolean;
    checked?: OpenProject;
    connection?: Connection;
    more?(): void;
    onReceipt?(isGiven: boolean): void;
    hasReceipt?: boolean;
  }

  async function answer(peer: Socket<Peer>, line: string): Promise<void> {
    const { data } = peer;
    const write = (reply: Reply): void => {
      data.more = sending(peer, `${JSON.stringify(reply)}\n`);
    };
    const connection: Connection = {
      request: JSON.parse(line),
      isClosed: false,
      checked: data.checked,

      // Never into the middle of a reply.
      beat: () => void ((!data.more || data.hasReceipt) && peer.write(" ")),
      deliver: (result) =>
        new Promise((resolve) => {
          if (connection.isClosed) return resolve(false);
          data.onReceipt = resolve;
          write({ result, awaitsReceipt: true });
        }),
    };
    data.connection = connection;
    atWork++;
    // The caller then does the work itself, and reports any error in its own way.
    const reply = await callers.run(connection.request.environment, () =>
      replyTo(connection, data).catch((): Reply => "declined"),
    );
    atWork--;
    lastCallAt = Date.now();
    write(reply);
  }

  async function tick(): Promise<void> {
    await projects.tick();
    if (
      (projects.size === 0 && atWork === 0) ||
      ownFiles() !== identity ||
      binaryNow() !== binary ||
      handler.mustEnd?.()
    )
      return end();
    if (collectedAfter !== lastCallAt && Date.now() - lastCallAt > QUIET_BEFORE_COLLECTING_MS) {
      collectedAfter = lastCallAt;
      freePageCaches();
      Bun.gc(true);
    }
  }

  // Opened before listening: until then callers answer by themselves at once, rather than wait here.
  await projects.open(first);
  rmSync(socket, { force: true });
  Bun.listen<Peer>({
    unix: socket,
    socket: {
      open(peer) {
        peer.data = { read: lineReader() };
        // A hook connects before it has read its payload, so these looks cost it no time.
        peer.data.isReplaced = binaryNow() !== binary;
        peer.data.checked = projects.checkLatest();
      },
      data(peer, bytes) {
        peer.data.hasReceipt = peer.data.connection !== undefined;
        if (peer.data.hasReceipt) return peer.data.onReceipt?.(true);
        const line = peer.data.read(bytes);
        if (line) answer(peer, line).catch(() => peer.terminate());
      },
      drain: ({ data }) => data.more?.(),
      close({ data }) {
        if (data.connection) data.connection.isClosed = true;
        data.onReceipt?.(false);
      },
      error() {},
    },
  });
  chmodSync(socket, 0o600);
  const identity = ownFiles();
  setInterval(() => tick().catch(end), TICK_MS);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, end);
}
