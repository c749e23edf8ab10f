// Runs at build time, as a macro.
import type { Needles } from "../base/needles.ts";
import { telling } from "../base/regex-needles.ts";
import { KINDS } from "./kinds.ts";

export const kindNeedles = (): Needles[] => KINDS.map(({ pattern }) => telling(pattern));
