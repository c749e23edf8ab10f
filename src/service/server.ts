import { chmodSync, rmSync } from "node:fs";
import { fileIdentity } from "../base/files.ts";
import { buildId, version } from "../base/version.ts";
import { type Context, Resources } from "../operation/context.ts";
import { parseInput } from "../operation/operation.ts";
import { Config } from "../project/config.ts";
import { logFailure } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { loadFeatures } from "../registry/components.ts";
import { SERVICE_SECTION } from "../registry/settings.ts";
import { anyDatabaseReplaced } from "../store/database.ts";
import { binaryMarks, lockPath } from "./address.ts";
import { ModelKeeper } from "./model-keeper.ts";
import { type CallRequest, RETIRING, type ServiceStatus } from "./protocol.ts";

const TICK_MS = 1000;
/** A call is not begun with less time left, since a push that nobody hears would still count as shown. */
const LEAST_TIME_MS = 100;

/** Call with the service lock held. */
export async function serve(project: Project, socket: string): Promise<void> {
  const lockIdentity = fileIdentity(lockPath(project));
  const [build, file] = await binaryMarks();
  const features = await loadFeatures();
  const operations = features.flatMap((feature) => feature.operations);
  const base: Context = { project, resources: new Resources(project), actor: "service", surface: "service" };
  const databases = features.map((feature) => feature.index(base).db);
  // All that the service writes is derived: it need not wait for another writer, nor for the disk.
  for (const db of databases) db.run("PRAGMA busy_timeout = 50; PRAGMA synchronous = NORMAL");
  const keeper = new ModelKeeper(project, databases);
  let lastCallAt = Date.now();
  let isEnding = false;

  function haveFilesMoved(): boolean {
    const isOwnFile = fileIdentity(socket) === socketIdentity && fileIdentity(lockPath(project)) === lockIdentity;
    return !isOwnFile || anyDatabaseReplaced();
  }

  async function end(): Promise<void> {
    if (isEnding) return;
    isEnding = true;
    try {
      if (fileIdentity(socket) === socketIdentity) rmSync(socket);
      // Long enough for the reply that announced this to go out.
      await Promise.all([keeper.stop(), Bun.sleep(5)]);
      base.resources[Symbol.dispose]();
    } finally {
      process.exit(0);
    }
  }

  async function call(request: CallRequest): Promise<Response> {
    const isOtherBinary = request.binary[0] !== build && request.binary[1] !== file;
    // Calls leave the config to the next tick. A ping, which starts a session, reads it at once.
    if (isEnding || isOtherBinary || haveFilesMoved() || (request.operation === "ping" && keeper.isOutdated())) {
      void end();
      return new Response(null, { status: RETIRING });
    }
    lastCallAt = Date.now();
    const operation = operations.find(({ name }) => name === request.operation);
    // Any other name, such as a ping, asks only that the service be there.
    if (!operation?.prefersService) return new Response(null, { status: 404 });
    await keeper.keepUp();
    if (request.deadline - Date.now() < LEAST_TIME_MS) return new Response(null, { status: 408 });
    const context = {
      ...base,
      project: { ...project, root: request.root },
      actor: request.actor,
      embedder: keeper.embedder,
    };
    return Response.json(await operation.run(parseInput(operation, request.input), context));
  }

  function status(): Response {
    const about = { running: true, pid: process.pid, version: version(), build: buildId(), socket } as const;
    return Response.json({
      ...about,
      ...keeper.status(),
      memory_bytes: process.memoryUsage.rss(),
    } satisfies ServiceStatus);
  }

  function tick(): void {
    try {
      const idleLimit = new Config(project).read(SERVICE_SECTION).idle_timeout * 1000;
      const isIdle = !keeper.isWorking && Date.now() - lastCallAt > idleLimit;
      if (isIdle || haveFilesMoved() || keeper.isOutdated()) void end();
      else void keeper.keepUp();
    } catch (error) {
      logFailure(project, "service tick", error);
      void end();
    }
  }

  // Loaded before listening: until then hooks answer from the text index at once, rather than wait here.
  await keeper.load();
  await keeper.keepUp();
  rmSync(socket, { force: true });
  Bun.serve({
    unix: socket,
    routes: {
      "/call": async (request) => call((await request.json()) as CallRequest),
      "/status": status,
      "/stop": () => {
        void end();
        return Response.json({});
      },
    },
    error(error) {
      // The caller then runs the operation itself, and reports the error in its own way.
      logFailure(project, "service call", error);
      return new Response(null, { status: 500 });
    },
  });
  chmodSync(socket, 0o600);
  const socketIdentity = fileIdentity(socket);
  setInterval(tick, TICK_MS);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, end);
}
