import type { Stats } from "node:fs";
import { codeOf } from "./failure.ts";

/** `statIfThere` for the hooks' fast path, where loading node:fs would cost a fifth of the whole process. */
export async function statLater(path: string): Promise<Stats | undefined> {
  try {
    return await Bun.file(path).stat();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Zero for no file. Ten times quicker than `statLater`, since it waits for no other thread. */
export const sizeOf = (path: string): number => Bun.file(path).size;
