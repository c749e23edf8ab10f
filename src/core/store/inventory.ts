import type { Project } from "../project/project.ts";
import type { DurableStore } from "./durable.ts";
import type { ExpendableStore } from "./expendable.ts";
import type { Scratch } from "./scratch.ts";

/** All that the state holds. Backups, erasing, repair and the upkeep each walk it. */
export interface Inventory {
  durable: DurableStore[];
  expendable: { file: string; open(project: Project): ExpendableStore }[];
  scratch: Scratch[];
  /** The starts of the names of what an erase leaves alone, since it holds nobody's text or is reached another way. */
  bookkeeping: string[];
}
