import type { FileState, ReportedFile, State } from "../../../../features/evidence/index.ts";
import type { Tone } from "../parts/badge.tsx";

export const TONES: Record<State | FileState, Tone> = {
  passed: "good",
  verified: "good",
  failed: "bad",
  stale: "warn",
  unobserved: "plain",
  dark: "plain",
};

export const MEANINGS: Record<FileState, string> = {
  failed: "A check that reads it fails.",
  dark: "No check that ran is known to read it, or no test loaded it.",
  stale: "It was checked, but the check's inputs have changed since.",
  verified: "Its checks passed on the files as they are now.",
};

/** Reasons to look at a file, whatever its checks say. */
export const flagsOf = ({ drift, weakened, untested }: ReportedFile): string[] =>
  [
    weakened.length > 0 && "weakens tests",
    drift && "outside its claim",
    untested.length > 0 && "untested lines",
  ].filter((flag) => typeof flag === "string");
