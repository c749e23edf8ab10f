// Whether the person has been asked about learning, so that they are asked once.

import { join } from "node:path";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import type { Need } from "../../../core/operation/overview.ts";
import type { Project } from "../../../core/project/project.ts";
import { ensureState } from "../../../core/project/state.ts";

/** Empty once they have answered. Until then it says what an install found, since looking again is too slow for the status. */
const OFFER_FILE = "learning-offer";

const offerIn = ({ stateDir }: Project): string | undefined => readOwn(join(stateDir, OFFER_FILE));

export function leaveOffer(project: Project, found: string): void {
  ensureState(project);
  writeAtomically(join(project.stateDir, OFFER_FILE), found, 0o600);
}

export const noteAnswered = (project: Project): void => leaveOffer(project, "");

export const hasAnswered = (project: Project): boolean => offerIn(project) === "";

export function openOffer(project: Project): Need[] {
  const found = offerIn(project);
  return found ? [{ kind: "unlearned", text: `Not learned yet: ${found}.`, command: "rutter memory learn" }] : [];
}
