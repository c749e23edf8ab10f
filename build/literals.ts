// Writes the module for `#literals`, so that a text which holds none of them is passed without loading a pattern.
import { join } from "node:path";
import { writeAtomically } from "../src/core/base/files.ts";
import { selectiveLiterals } from "../src/core/base/regex-literals.ts";
import { KINDS } from "../src/core/secrets/kinds.ts";
import { RISKS } from "../src/features/scan/risky-text.ts";
import { ROOT } from "./run.ts";

export function writeLiterals(): void {
  const lines = Object.entries({ CREDENTIAL_LITERALS: KINDS, RISK_LITERALS: RISKS }).map(
    ([name, rows]) =>
      `export const ${name} = ${JSON.stringify(rows.map(({ pattern }) => selectiveLiterals(pattern)))};\n`,
  );
  writeAtomically(join(ROOT, ".cache/literals.js"), lines.join(""));
}
