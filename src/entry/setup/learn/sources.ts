// What a project already holds that Rutter can learn from. Looking writes nothing.

import type { Transcript } from "../../../core/call/transcript.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { loadNotes } from "../../../features/memory/index.ts";
import { HARNESSES } from "../../../harness/index.ts";

/** With nothing else to learn from, a shorter log is not worth a question. */
const COMMITS_WORTH_ASKING = 20;

export interface Found {
  sessions: { agent: string; count: number }[];
  commits: number;
  /** The notes that an agent has written for itself. */
  notes: { agent: string; path: string; count: number }[];
  decisions: { path: string; count: number }[];
}

async function agentsNotes(project: Project): Promise<Found["notes"]> {
  const { countNotes } = await loadNotes();
  const notes: Found["notes"] = [];
  for (const harness of HARNESSES) {
    const path = await harness.memoryFolder?.(project);
    // A folder that cannot be read is not one to offer.
    const count = path ? await countNotes(path, project.root).catch(() => 0) : 0;
    if (path && count > 0) notes.push({ agent: harness.title, path, count });
  }
  return notes;
}

export async function findSources({ project }: Context, transcripts: Transcript[]): Promise<Found> {
  const folders = await (await loadNotes()).findDecisionFolders(project);
  return {
    sessions: HARNESSES.flatMap(({ name, title }) => {
      const count = new Set(transcripts.flatMap(({ harness, session }) => (harness === name ? session : []))).size;
      return count > 0 ? { agent: title, count } : [];
    }),
    commits: project.commonDir
      ? Number(git(project.root, ["rev-list", "--count", "--ignore-missing", "HEAD", "--"]).stdout)
      : 0,
    notes: await agentsNotes(project),
    decisions: folders.map(({ path, records }) => ({ path, count: records })),
  };
}

export const isWorthAsking = ({ sessions, commits, notes, decisions }: Found): boolean =>
  [sessions, notes, decisions].some(({ length }) => length > 0) || commits >= COMMITS_WORTH_ASKING;
