import { Failure } from "../../core/base/failure.ts";
import type { Summary } from "./record.ts";
import type { MemoryStore } from "./store.ts";

const CHAIN_LIMIT = 32;

/** A memory, its replacement, that one's replacement and so on. It stops one step past the limit. */
function chainFrom(store: Pick<MemoryStore, "get">, memory: Summary): Summary[] {
  const chain: Summary[] = [];
  for (let link: Summary | undefined = memory; link && chain.length <= CHAIN_LIMIT + 1; ) {
    chain.push(link);
    link = link.superseded_by ? store.get(link.superseded_by) : undefined;
  }
  return chain;
}

/** The end of the chain, which is the memory itself when nothing replaced it. */
export function latestOf(store: Pick<MemoryStore, "get">, memory: Summary): Summary {
  return chainFrom(store, memory).at(-1) ?? memory;
}

function stepsBehind(store: MemoryStore, id: string): number {
  let steps = 0;
  for (let older = store.replacedBy(id); older.length > 0 && steps <= CHAIN_LIMIT; steps++) {
    older = older.flatMap((memory) => store.replacedBy(memory.id));
  }
  return steps;
}

/** Call inside the transaction that writes the link. */
export function checkChain(store: MemoryStore, memory: Summary, place = ""): void {
  const [, ...ahead] = chainFrom(store, memory);
  const refuse = (why: string): Failure => new Failure("bad_supersession", place + why);
  if (memory.superseded_by === memory.id) throw refuse("A memory cannot supersede itself.");
  if (ahead.some((link) => link.id === memory.id)) {
    throw refuse("That replacement is itself superseded by this memory, which would make a cycle.");
  }
  if (stepsBehind(store, memory.id) + ahead.length > CHAIN_LIMIT) {
    throw refuse(`That would make a chain of over ${CHAIN_LIMIT} replacements. Amend the latest memory instead.`);
  }
}
