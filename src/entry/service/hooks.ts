// The part of the service that runs the pipeline for hooks.

import { handOver } from "../../core/base/environment.ts";
import { within } from "../../core/base/pause.ts";
import { Resources } from "../../core/operation/context.ts";
import { hasState } from "../../core/project/state.ts";
import type { Output } from "../../harness/harness.ts";
import { answer } from "../hook/answer.ts";
import { isEnabled } from "./client.ts";
import type { Projects } from "./projects.ts";
import type { Reply } from "./protocol.ts";
import { HOOK_PATIENCE_MS } from "./protocol.ts";
import type { Connection, Handler } from "./server.ts";

const BEAT_MS = 50;
/** The time that a sign of life may take to reach the hook. */
const DELIVERY_MS = 50;
const TURN_PATIENCE_MS = 100;

/** For each actor, the end of its latest event. Calls that come together take turns, so that a note goes to one of them. */
const turns = new Map<string, Promise<unknown>>();

async function takeTurn(actor: string): Promise<Disposable> {
  const [earlier, { promise, resolve }] = [turns.get(actor), Promise.withResolvers<void>()];
  turns.set(actor, promise);
  if (earlier) await within(TURN_PATIENCE_MS, earlier);
  return {
    [Symbol.dispose]() {
      if (turns.get(actor) === promise) turns.delete(actor);
      resolve();
    },
  };
}

async function work(connection: Connection, projects: Projects): Promise<Reply> {
  const { job, environment, sentAt } = connection.request;
  if (job.kind !== "hook") return "declined";
  let [heardAt, isHandedOver, isCommitted] = [sentAt, false, false];
  // Once the hook may have stopped listening, it is answering by itself, and nothing more may be written here.
  const hasLeft = (): boolean => {
    isHandedOver ||= connection.isClosed || Date.now() - heardAt > HOOK_PATIENCE_MS - DELIVERY_MS;
    return isHandedOver;
  };
  environment.hook = {
    hasLeft: () => !isCommitted && hasLeft(),
    handOver() {
      isHandedOver ||= !isCommitted;
      return !isCommitted;
    },
  };
  const beats = setInterval(() => {
    if (!isCommitted && hasLeft()) return;
    heardAt = Date.now();
    connection.beat();
  }, BEAT_MS);

  using held = new DisposableStack();
  held.defer(() => clearInterval(beats));
  let result: Output = {};
  await answer(job, {
    async enter(project, actor) {
      if (!isEnabled(project)) handOver();
      const open = await projects.open(project, connection.checked);
      held.use(open.use());
      held.use(await takeTurn(actor));
      // With no state every store is in memory, and of no use to the next event.
      return hasState(project) ? open.resources : held.use(new Resources(project));
    },
    async deliver(output) {
      if (hasLeft()) return false;
      isCommitted = true;
      result = output;
      // With nothing to print there is no receipt to wait for.
      return (!output.stdout && !output.refusal) || connection.deliver(output);
    },
  });
  return !isCommitted && hasLeft() ? "declined" : { result };
}

export const handler: Handler = { open: async () => ({}), work };
