// A clone's files take effect only where they tighten things. The rest waits for `rutter trust`, which is kept
// outside the repository and names each item by digest, so that a changed item needs approval again.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/digest.ts";
import { variables } from "../base/environment.ts";
import { readOwn, writeAtomically } from "../base/files.ts";
import { userStateDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";

export interface TrustItem {
  /** Such as `embedding.model in .rutter/config.toml`. */
  name: string;
  value: string;
}

const digestOf = (item: TrustItem): string => sha256(JSON.stringify([item.name, item.value]));

export function trustFile(project: Project): string {
  return join(userStateDir(), "trust", sha256(project.commonDir ?? project.root).slice(0, 32));
}

function trustedDigests(project: Project): string[] {
  return readOwn(trustFile(project))?.split("\n").filter(Boolean) ?? [];
}

export function isTrusted(project: Project, item: TrustItem): boolean {
  return variables().RUTTER_TRUST === "1" || trustedDigests(project).includes(digestOf(item));
}

/** Adds to earlier grants, since other branches and worktrees hold other versions of the same files. */
export function grantTrust(project: Project, items: TrustItem[]): void {
  const digests = new Set([...trustedDigests(project), ...items.map(digestOf)]);
  writeAtomically(trustFile(project), `${[...digests].join("\n")}\n`, 0o600);
}

export function revokeTrust(project: Project): void {
  rmSync(trustFile(project), { force: true });
}
