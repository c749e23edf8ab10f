import type { ReportedFile } from "../../../../features/evidence/index.ts";

/** Reasons to look at a file, whatever its checks say. */
export const flagsOf = ({ drift, weakened, untested }: ReportedFile): string[] =>
  [
    weakened.length > 0 && "weakens tests",
    drift && "outside its claim",
    untested.length > 0 && "untested lines",
  ].filter((flag) => typeof flag === "string");
