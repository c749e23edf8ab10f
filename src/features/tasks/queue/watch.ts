// Runs the queue whenever there is something new to try, until it is told to stop.

import { catchStop } from "../../../core/base/process.ts";
import type { Context } from "../../../core/operation/context.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { writableStore } from "../store.ts";
import { itemsWhere, NOTHING_QUEUED } from "./items.ts";
import { landedStore } from "./landing.ts";
import { type Request, runQueue } from "./run.ts";

const POLL_MS = 1000;
/** After a refused advance, or a trial that could not be made. */
const RETRY_MS = 30_000;

type Run = Awaited<ReturnType<typeof runQueue>>;

export async function watchQueue(request: Request, context: Context, onRun: (run: Run) => void): Promise<void> {
  // One that is only read before it exists would stay empty.
  writableStore(context);
  using cleanUp = new DisposableStack();
  const isStopped = catchStop(cleanUp);
  const standing = (): string =>
    itemsWhere(landedStore(context), "state = 'queued' OR state = 'verified' AND ?", request.advances)
      .map(({ id, base_ref }) => `${id} ${commitOf(context.project.mainRoot, base_ref)}`)
      .join();
  for (let [stuck, retryAt] = ["", 0]; !isStopped(); await Bun.sleep(POLL_MS)) {
    const before = standing();
    if (!before || (before === stuck && Date.now() < retryAt)) continue;
    try {
      const run = await runQueue(request, context);
      if (before !== stuck || standing() !== before) onRun(run);
      [stuck, retryAt] = [before, Date.now() + RETRY_MS];
    } catch (error) {
      if (!["queue_busy", NOTHING_QUEUED, "bad_state"].includes(Object(error).code)) throw error;
    }
  }
}
