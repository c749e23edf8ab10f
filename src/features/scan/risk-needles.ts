// Runs at build time, as a macro.
import type { Needles } from "../../core/base/needles.ts";
import { telling } from "../../core/base/regex-needles.ts";
import { RISKS } from "./risky-text.ts";

export const riskNeedles = (): Needles[] => RISKS.map(({ pattern }) => telling(pattern));
