// Runs at build time, as a macro.
import type { Literals } from "../../core/base/literals.ts";
import { selectiveLiterals } from "../../core/base/regex-literals.ts";
import { RISKS } from "./risky-text.ts";

export const riskLiterals = (): Literals[] => RISKS.map(({ pattern }) => selectiveLiterals(pattern));
