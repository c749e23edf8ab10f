// Lines on their way into the ledger. A hook has no time to open a database, so it appends here, and whoever next
// opens the ledger takes them in.
import { sha256 } from "../base/digest.ts";
import { sizeOf } from "../base/stat.ts";
import type { Project } from "../project/project.ts";

export interface Spooled {
  at: number;
  kind: string;
  actor: string;
  facts: Record<string, unknown>;
}

export const spoolDir = ({ stateDir }: Project): string => `${stateDir}/evidence/spool`;

/** Whether evidence is kept in this project. */
export const isSpooling = (project: Project): boolean => sizeOf(`${spoolDir(project)}/on`) > 0;

export function startSpooling(project: Project): void {
  const fs = process.getBuiltinModule("node:fs");
  fs.mkdirSync(spoolDir(project), { recursive: true, mode: 0o700 });
  fs.writeFileSync(`${spoolDir(project)}/on`, "\n");
}

/** `digestOf` is a text of which only a salted digest is kept. There is a file for each day, so none is ever moved under a writer. */
export function spool(
  project: Project,
  { digestOf, facts, ...rest }: Omit<Spooled, "at"> & { digestOf?: string },
): void {
  if (process.env.RUTTER_TRIAL === "1") return;
  if (!isSpooling(project)) startSpooling(project);
  const at = Date.now();
  const salt = digestOf === undefined ? undefined : crypto.randomUUID().slice(-12);
  const line: Spooled = { at, ...rest, facts: salt ? { ...facts, salt, digest: sha256(salt + digestOf) } : facts };
  // The line end in front closes any line that a full disk cut short.
  process
    .getBuiltinModule("node:fs")
    .appendFileSync(`${spoolDir(project)}/${Math.floor(at / 86_400_000)}.jsonl`, `\n${JSON.stringify(line)}\n`, {
      mode: 0o600,
    });
}
