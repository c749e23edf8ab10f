import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";

export const SPILL_FOLDER = "spill";
/** Under what a tool's result may hold. */
const INLINE_BYTES = 27_000;
/** A file tool cuts longer lines short. */
const LINE_LIMIT = 1500;

export function clearSpill(project: Project): void {
  rmSync(join(project.stateDir, SPILL_FOLDER), { recursive: true, force: true });
}

const inPieces = (_key: string, value: unknown): unknown =>
  typeof value === "string" && value.length > LINE_LIMIT
    ? value.match(new RegExp(`.{1,${LINE_LIMIT / 2}}`, "gsu"))
    : value;

/** A result as JSON. One that is too large goes to a private file whole, rather than be cut. */
export function inlineOrSpilled(project: Project, result: unknown): string {
  const text = JSON.stringify(result);
  if (Buffer.byteLength(text) <= INLINE_BYTES) return text;
  const path = join(project.stateDir, SPILL_FOLDER, `${crypto.randomUUID()}.json`);
  const whole = JSON.stringify(result, inPieces, 1);
  writeAtomically(path, whole, 0o600);
  const note =
    "Read all of this file before you decide. A long text is a list of pieces, to be joined with nothing between.";
  return JSON.stringify({ spilled: true, path, bytes: Buffer.byteLength(whole), note });
}
