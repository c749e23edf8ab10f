import { ADAPTED } from "./adapted/index.ts";
import { claudeCode } from "./claude-code/index.ts";
import type { Harness } from "./harness.ts";

export const DEFAULT_HARNESS: Harness = claudeCode;
export const HARNESSES: Harness[] = [claudeCode, ...ADAPTED];

export function harnessNamed(name = DEFAULT_HARNESS.name): Harness | undefined {
  return HARNESSES.find((harness) => harness.name === name);
}
