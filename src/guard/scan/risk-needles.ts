// Runs at build time, as a macro.
import type { Needles } from "../../base/needles.ts";
import { telling } from "../../base/regex-needles.ts";
import { RISKS } from "./risky-text.ts";

export const riskNeedles = (): Needles[] => RISKS.map(({ pattern }) => telling(pattern));
