// The build writes the module itself: see build/literals.ts.
import type { Literals } from "./literals.ts";

/** For each kind of credential, in the order of `KINDS`. */
export const CREDENTIAL_LITERALS: Literals[];

/** For each of the scanner's `RISKS`. */
export const RISK_LITERALS: Literals[];
