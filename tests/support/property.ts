import fc from "fast-check";
import { SEED } from "./random.ts";

export const holds = (property, numRuns = 300) => fc.assert(property, { seed: SEED, numRuns });

/** Any text: every script, controls, and the punctuation that parsers trip on. */
export const anyText = fc.string({
  unit: fc.oneof(
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
    fc.constantFrom(..." \n\r\t\"'\\*^:()<>/-_.aZ9中".split(""), " AND ", " NEAR("),
  ),
  size: "medium",
});
