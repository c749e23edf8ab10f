import type { Transcript } from "../../core/call/transcript.ts";
import { Checkouts } from "../../core/project/checkouts.ts";
import type { Project } from "../../core/project/project.ts";
import { HARNESSES } from "../../harness/index.ts";

export async function findTranscripts(project: Project): Promise<Transcript[]> {
  const checkouts = new Checkouts(project);
  const readers = await Promise.all(HARNESSES.map((harness) => harness.transcripts?.()));
  return readers.flatMap((reader) => reader?.find(checkouts) ?? []).sort((a, b) => a.modifiedAt - b.modifiedAt);
}
