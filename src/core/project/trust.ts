// A clone's files take effect only where they tighten things. The rest waits for `rutter trust`, which is kept
// outside the repository and names each item by digest, so that a changed item needs approval again.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/digest.ts";
import { variables } from "../base/environment.ts";
import { readOwn, writeAtomically } from "../base/files.ts";
import { checkFormat } from "../base/format-version.ts";
import { userStateDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";

export interface TrustItem {
  /** Such as `embedding.model in .rutter/config.toml`. */
  name: string;
  value: string;
}

const FORMAT = 1;

const digestOf = (item: TrustItem): string => sha256(JSON.stringify([item.name, item.value]));

export function trustFile(project: Project): string {
  return join(userStateDir(), "trust", sha256(project.commonDir ?? project.root).slice(0, 32));
}

/** A digest on each line, under one that gives the format. Throws for a later format. */
function trustedDigests(project: Project): string[] {
  const text = readOwn(trustFile(project))?.trim() ?? "";
  const [heading] = Bun.JSONL.parseChunk(text).values;
  checkFormat(Object(heading).format, FORMAT, trustFile(project));
  return text.match(/^[\da-f]{64}$/gm) ?? [];
}

export const requireKnownTrust = (project: Project): void => void trustedDigests(project);

/** A file that cannot be read grants nothing, so that the guards go on. `rutter trust` and the doctor say why. */
export function isTrusted(project: Project, item: TrustItem): boolean {
  try {
    return variables().RUTTER_TRUST === "1" || trustedDigests(project).includes(digestOf(item));
  } catch {
    return false;
  }
}

/** Adds to earlier grants, since other branches and worktrees hold other versions of the same files. */
export function grantTrust(project: Project, items: TrustItem[]): void {
  const digests = new Set([...trustedDigests(project), ...items.map(digestOf)]);
  writeAtomically(trustFile(project), `${[JSON.stringify({ format: FORMAT }), ...digests].join("\n")}\n`, 0o600);
}

export function revokeTrust(project: Project): void {
  requireKnownTrust(project);
  rmSync(trustFile(project), { force: true });
}
