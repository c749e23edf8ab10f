// Runs at build time, as a macro.
import type { Literals } from "../base/literals.ts";
import { selectiveLiterals } from "../base/regex-literals.ts";
import { KINDS } from "./kinds.ts";

export const kindLiterals = (): Literals[] => KINDS.map(({ pattern }) => selectiveLiterals(pattern));
