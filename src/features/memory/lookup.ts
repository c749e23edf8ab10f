import { Failure } from "../../core/base/failure.ts";
import { spelled } from "../../core/operation/context.ts";
import type { Memory } from "./record.ts";
import type { Shelf } from "./shelf.ts";

export function mustFind(shelf: Shelf, id: string): Memory {
  const memory = shelf.find(id);
  if (memory) return memory;
  throw new Failure("not_found", `No memory has the id ${id}. ${spelled(shelf.context, "memory_search")} gives ids.`);
}
