import { rmSync } from "node:fs";
import { readOwn, writeAtomically } from "../core/base/files.ts";
import type { Project } from "../core/project/project.ts";
import type { Harness } from "./harness.ts";

const notePath = ({ stateDir }: Project, { name }: Harness): string => `${stateDir}/install-${name}.components`;

/** The components that the last install or uninstall left, as a list. */
export const readNote = (site: Project, harness: Harness): string => readOwn(notePath(site, harness)) ?? "";

export function noteComponents(site: Project, harness: Harness, components: string[]): void {
  if (components.length > 0) writeAtomically(notePath(site, harness), components.join(), 0o600);
  else rmSync(notePath(site, harness), { force: true });
}
