import { Failure } from "../base/failure.ts";
import { type Context, spelled } from "../operation/context.ts";
import type { Memory } from "./record.ts";
import { openMemory } from "./store.ts";

export function mustFind(context: Context, id: string): Memory {
  const memory = context.resources.use(openMemory).find(id);
  if (memory) return memory;
  throw new Failure("not_found", `No memory has the id ${id}. ${spelled(context, "memory_search")} gives ids.`);
}
