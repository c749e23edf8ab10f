// The two knowledge bases of the past. A person's yes is a file in the state, which no clone or config can supply.

import { join } from "node:path";
import { statIfThere } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";

export interface HistoryBase {
  name: string;
  /** What it holds one of. */
  unit: "session" | "commit";
  description: string;
  origin: string;
}

export const SESSIONS: HistoryBase = {
  name: "past-sessions",
  unit: "session",
  description: "What agents were asked, said and ran here",
  origin: "the agents' transcripts",
};

export const COMMITS: HistoryBase = {
  name: "past-commits",
  unit: "commit",
  description: "Commit messages",
  origin: "git's log",
};

export const HISTORY_BASES = [SESSIONS, COMMITS];
export const HISTORY_FOLDER = "history/";

export const isHistoryName = (name: string): boolean => HISTORY_BASES.some((base) => base.name === name);

export const fileOf = ({ unit }: HistoryBase, ending: "on" | "db" | "lock"): string =>
  `${HISTORY_FOLDER}${unit}s.${ending}`;

export const isOn = ({ stateDir }: Project, base: HistoryBase): boolean =>
  statIfThere(join(stateDir, fileOf(base, "on"))) !== undefined;

export const basesOn = (project: Project): HistoryBase[] => HISTORY_BASES.filter((base) => isOn(project, base));
