import { Failure } from "../../core/base/failure.ts";
import { spelled } from "../../core/operation/context.ts";
import type { Memory } from "./record.ts";
import type { MemoryView } from "./view.ts";

export function mustFind(view: MemoryView, id: string): Memory {
  const memory = view.find(id);
  if (memory) return memory;
  throw new Failure("not_found", `No memory has the id ${id}. ${spelled(view.context, "memory_search")} gives ids.`);
}
