// A message is marked only after it has been printed. Until then its reader holds a lock, which keeps a parallel
// call from showing it too, and which the kernel frees if the reader is killed.
import { afterOutput } from "../../core/operation/after-output.ts";
import { Resources } from "../../core/operation/context.ts";
import { tryLock } from "../../core/store/lock.ts";
import { addressesOf, heldBy, tasksDir, type Worker } from "./board.ts";
import { change, currentStore } from "./expiry.ts";
import { framed, type Message, markDelivered, waitingFor } from "./messages.ts";
import type { Place } from "./store.ts";

const PATIENCE_MS = 1000;

export interface Mail extends Disposable {
  messages: Message[];
}

export function takeMail(worker: Worker, place: Place): Mail | undefined {
  const store = currentStore(place);
  const addresses = addressesOf(worker, heldBy(worker, store.board().leases));
  const lock =
    waitingFor(store, addresses, worker).length > 0 && tryLock(`${tasksDir(place.project)}/mail.lock`, PATIENCE_MS);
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

/** The text for a hook to inject. What a harness's cap cuts off stays queued. */
export function deliver(worker: Worker, place: Place): string | undefined {
  const mail = takeMail(worker, place);
  if (!mail) return undefined;
  const shown = framed(mail.messages);
  afterOutput((output) => {
    using _lock = mail;
    const printed = shown.filter(({ text }) => output.includes(JSON.stringify(text).slice(1, -1)));
    // The hook's own are closed by now.
    using resources = new Resources(place.project);
    acknowledge(printed, worker, { project: place.project, resources });
  });
  return shown.map(({ text }) => text).join("\n");
}
