// A message is marked only after it has been printed. Until then its reader holds a lock, which keeps a parallel
// call from showing it too, and which the kernel frees if the reader is killed.
import { mkdirSync } from "node:fs";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision } from "../../core/decision/decision.ts";
import { tryLock } from "../../core/store/lock.ts";
import { addressesOf, heldBy, tasksDir, type Worker } from "./board.ts";
import { change, currentStore } from "./expiry.ts";
import { framed, type Message, markDelivered, waitingFor } from "./messages.ts";
import type { Place } from "./store.ts";

const PATIENCE_MS = 1000;

export interface Mail extends Disposable {
  messages: Message[];
}

export async function takeMail(worker: Worker, place: Place): Promise<Mail | undefined> {
  const store = currentStore(place);
  const addresses = addressesOf(worker, heldBy(worker, store.board().leases));
  let lock: Disposable | undefined;
  // Not by the lock's own wait, since in the service its holder is this same process.
  for (
    const giveUpAt = Date.now() + PATIENCE_MS;
    waitingFor(store, addresses, worker).length > 0 && Date.now() < giveUpAt;
    await Bun.sleep(5)
  ) {
    mkdirSync(tasksDir(place.project), { recursive: true, mode: 0o700 });
    lock = tryLock(`${tasksDir(place.project)}/mail.lock`, 0);
    if (lock) break;
  }
  if (!lock) return undefined;
  return {
    messages: waitingFor(store, addresses, worker),
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}

export function acknowledge(messages: { id: number }[], { actor }: Worker, place: Place): void {
  change(place, (store) =>
    markDelivered(
      store,
      messages.map(({ id }) => id),
      actor,
    ),
  );
}

export async function deliver(worker: Worker, { context, held }: Facts): Promise<Decision | undefined> {
  const mail = held.use(await takeMail(worker, context));
  if (!mail) return undefined;
  const shown = framed(mail.messages);
  return { context: shown.map(({ text }) => text).join("\n"), record: () => acknowledge(shown, worker, context) };
}
