import { resolve } from "node:path";
import type { Transcript } from "../../../core/call/transcript.ts";
import type { Context } from "../../../core/operation/context.ts";
import { explain } from "../../../core/store/explain.ts";
import { switchHistoryOn } from "../../../features/knowledge/index.ts";
import { type CommonTrap, commonestTraps, importFrom, learnFromTranscripts } from "../../../features/memory/index.ts";
import { askPerson } from "../ask.ts";
import { hasAnswered, leaveOffer, noteAnswered } from "./answer.ts";
import { type Found, findSources, isWorthAsking } from "./sources.ts";
import { foundInBrief, foundLines, WHAT_IS_KEPT } from "./wording.ts";

const TRAPS_SHOWN = 3;

export interface Learned {
  /** Searchable, in all. */
  sessions: number;
  commits: number;
  /** The live observed lessons, and those met in the most sessions. */
  lessons: number;
  traps: CommonTrap[];
  imports: { path: string; added: number; updated: number; not_current: number }[];
  skipped: string[];
}

export interface Learning {
  found: Found;
  /** Null without a yes. */
  learned: Learned | null;
  /** The person has just been shown what was found. */
  asked?: boolean;
}

/** One folder that cannot be imported does not stop the others. */
async function importFolders(
  { notes, decisions }: Found,
  context: Context,
): Promise<Pick<Learned, "imports" | "skipped">> {
  const result: Pick<Learned, "imports" | "skipped"> = { imports: [], skipped: [] };
  for (const { path } of [...decisions, ...notes]) {
    try {
      const { added, updated, not_current, skipped } = await importFrom(resolve(context.project.root, path), context);
      result.imports.push({ path, added, updated, not_current });
      result.skipped.push(...skipped);
    } catch (error) {
      result.skipped.push(`${path}: ${explain(error, context.project.stateDir).message}`);
    }
  }
  return result;
}

async function learnFrom(found: Found, transcripts: Transcript[], context: Context): Promise<Learned> {
  const history = await switchHistoryOn({ ...context, transcripts: async () => transcripts });
  const { lessons } = await learnFromTranscripts(context, transcripts);
  const imported = await importFolders(found, context);
  noteAnswered(context.project);
  return { ...history, lessons, traps: await commonestTraps(context, TRAPS_SHOWN), ...imported };
}

export async function learn(context: Context, isYes: boolean): Promise<Learning> {
  const transcripts = await context.transcripts();
  const found = await findSources(context, transcripts);
  return { found, learned: isYes ? await learnFrom(found, transcripts, context) : null };
}

/** A person at a terminal is asked, once. Anyone else is told the command, here and in the status. */
export async function offerLearning(context: Context): Promise<Learning | undefined> {
  const { project } = context;
  if (hasAnswered(project)) return undefined;
  const transcripts = await context.transcripts();
  const found = await findSources(context, transcripts);
  if (!isWorthAsking(found)) return undefined;
  const isYes = askPerson([...foundLines(found), WHAT_IS_KEPT, "Learn from them now?"].join("\n"), context);
  if (isYes === undefined) leaveOffer(project, foundInBrief(found));
  else if (!isYes) noteAnswered(project);
  return { found, learned: isYes ? await learnFrom(found, transcripts, context) : null, asked: isYes !== undefined };
}
