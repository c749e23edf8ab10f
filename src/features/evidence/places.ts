import type { Project } from "../../core/project/project.ts";

export const evidenceDir = ({ stateDir }: Project): string => `${stateDir}/evidence`;
