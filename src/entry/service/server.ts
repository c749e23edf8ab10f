import { chmodSync, rmSync } from "node:fs";
import { Failure } from "../../core/base/failure.ts";
import { fileIdentity } from "../../core/base/files.ts";
import { buildId, version } from "../../core/base/version.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { parseInput } from "../../core/operation/operation.ts";
import { Config } from "../../core/project/config.ts";
import { logFailure } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { requireWritable } from "../../core/store/database.ts";
import { anyDatabaseReplaced } from "../../core/store/open.ts";
import { isStateWanted } from "../../core/store/presence.ts";
import { answerHook } from "../hook/answer.ts";
import { loadFeatures } from "../registry/components.ts";
import { SERVICE_SECTION } from "../registry/settings.ts";
import { executableMark, lockPath } from "./address.ts";
import { ModelKeeper } from "./model-keeper.ts";
import { RETIRING, type ServiceStatus, type WorkRequest } from "./protocol.ts";

const TICK_MS = 1000;
/** The time that an answer may take to reach its caller. */
const DELIVERY_MS = 30;

/** Call with the service lock held. */
export async function serve(project: Project, socket: string): Promise<void> {
  const lockIdentity = fileIdentity(lockPath(socket));
  const executable = await executableMark();
  const features = await loadFeatures();
  const operations = features.flatMap((feature) => feature.operations);
  const base: Context = { project, resources: new Resources(project), actor: "service", surface: "service" };
  const indexes = features.flatMap((feature) => feature.index?.(base) ?? []);
  // A store opened without writing is a snapshot, which a long-lived process must not serve.
  for (const { db } of indexes) requireWritable(db);
  // All that the service writes is derived: it need not wait for another writer, nor for the disk.
  for (const { db } of indexes) db.run("PRAGMA busy_timeout = 50; PRAGMA synchronous = NORMAL");
  const keeper = new ModelKeeper(project, indexes);
  let lastCallAt = Date.now();
  let collectedAfter = 0;
  let isEnding = false;

  function haveFilesMoved(): boolean {
    const isOwnFile = fileIdentity(socket) === socketIdentity && fileIdentity(lockPath(socket)) === lockIdentity;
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

  async function perform({ job, root }: WorkRequest, isTooLate: () => boolean): Promise<unknown> {
    const context = {
      ...base,
      project: { ...project, root },
      embedder: keeper.embedder,
      isTooLate,
    };
    if (job.kind === "ping") return null;
    if (job.kind === "hook") return answerHook(job.call, context);
    const operation = operations.find(({ name, prefersService }) => prefersService && name === job.operation);
    if (!operation) throw new Failure("unknown_operation", `The service has no ${job.operation}.`);
    return operation.run(parseInput(operation, job.input), { ...context, actor: job.actor });
  }

  async function work(request: WorkRequest): Promise<Response> {
    const isOtherBinary = request.build !== buildId() && request.executable !== executable;
    // Other jobs leave the config to the next tick. A ping, which starts a session, reads it at once.
    if (isEnding || isOtherBinary || haveFilesMoved() || (request.job.kind === "ping" && keeper.isOutdated())) {
      void end();
      return new Response(null, { status: RETIRING });
    }
    lastCallAt = Date.now();
    await keeper.keepUp();
    if (Date.now() > request.deadline) return new Response(null, { status: 408 });
    let wasTooLate = false;
    const result = await perform(request, () => {
      wasTooLate ||= Date.now() > request.deadline - DELIVERY_MS;
      return wasTooLate;
    });
    return wasTooLate ? new Response(null, { status: 408 }) : Response.json(result);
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
      if (isIdle || haveFilesMoved() || isStateWanted() || keeper.isOutdated()) void end();
      else void keeper.keepUp();
      if (collectedAfter !== lastCallAt && Date.now() - lastCallAt > TICK_MS) {
        collectedAfter = lastCallAt;
        Bun.gc(true);
      }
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
      "/work": async (request) => work((await request.json()) as WorkRequest),
      "/status": status,
      "/stop": () => {
        void end();
        return Response.json({});
      },
    },
    error(error) {
      // The caller then runs the operation itself, and reports the error in its own way.
      if (!(error instanceof Failure)) logFailure(project, "service call", error);
      return new Response(null, { status: 500 });
    },
  });
  chmodSync(socket, 0o600);
  const socketIdentity = fileIdentity(socket);
  setInterval(tick, TICK_MS);
  void keeper.warmUp();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, end);
}
