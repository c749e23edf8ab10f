import * as v from "valibot";
import { type Context, spelled } from "../../core/operation/context.ts";
import { defineOperation, perform } from "../../core/operation/operation.ts";
import { logFailure } from "../../core/project/log.ts";
import { ensureState } from "../../core/project/state.ts";
import { fromRoot } from "./anchors/infer.ts";
import { settleAnchors } from "./anchors/table.ts";
import { refuseAnchors } from "./personal.ts";
import { recall } from "./recall.ts";
import { grantReceipts } from "./receipts.ts";
import {
  ANCHOR_FIELDS,
  ANCHOR_FLAGS,
  ANCHOR_HELP,
  ContentSchema,
  firstVersion,
  GistSchema,
  KINDS,
  type Memory,
} from "./record.ts";
import { MemoryView } from "./view.ts";

const DUPLICATE_OVERLAP = 0.6;

interface NearDuplicate {
  id: string;
  gist: string;
  similarity: number;
}

export const similar = defineOperation({
  name: "memory_similar",
  summary: "The live memories that say much the same as a new one.",
  tier: "internal",
  input: v.strictObject({ id: v.string(), text: v.string() }),
  prefersService: true,
  async run({ id, text }, context): Promise<NearDuplicate[]> {
    const { found } = await recall(context, text, { depth: 8, withArchived: false, thorough: false });
    const duplicateFrom = context.embedder?.model.profile.duplicateFrom ?? 1;
    return found
      .filter(({ memory }) => memory.id !== id && memory.state === "live")
      .filter(({ cosine = 0, overlap }) => cosine >= duplicateFrom || overlap >= DUPLICATE_OVERLAP)
      .map(({ memory, cosine = 0, overlap }) => ({
        id: memory.id,
        gist: memory.gist,
        similarity: Number(Math.min(1, Math.max(cosine, overlap)).toFixed(2)),
      }))
      .sort((a, b) => b.similarity - a.similarity)
      .slice(0, 3);
  },
  render: (found) => found.map(({ id, gist, similarity }) => `[${id}] (${similarity} alike) ${gist}`).join("\n"),
});

/** The write is already committed, so a failure here must not look like a failure to remember. */
async function adviceFor({ id, gist, content }: Memory, context: Context): Promise<NearDuplicate[]> {
  try {
    return await perform(similar, { id, text: `${gist}\n${content.slice(0, 800).toWellFormed()}` }, context);
  } catch (error) {
    logFailure(context.project, "near duplicates", error);
    return [];
  }
}

export const remember = defineOperation({
  name: "memory_remember",
  summary:
    "Record one lesson for later sessions. gist: a line of about 20 words, symptom or situation first, in words " +
    "that someone hitting it would use. content: cause, fix, exact commands and errors, and when it stops being true. " +
    "For a decision, content is its rationale. It is shown to whoever touches the files (or globs) or commands. " +
    "personal: about the user or their machine, for all their projects.",
  tier: "write",
  input: v.strictObject({
    gist: GistSchema,
    content: ContentSchema,
    kind: v.optional(v.picklist(KINDS)),
    ...ANCHOR_FIELDS,
  }),
  cli: {
    positionals: ["gist", "content"],
    stdin: "content",
    flags: ANCHOR_FLAGS,
    help: {
      gist: "One line, symptom first",
      content: "The cause, the fix and the exact commands, or a decision's rationale",
      kind: "Sessions open with the newest decisions",
      ...ANCHOR_HELP,
    },
  },
  async run({ gist, content, kind = "lesson", files = [], commands = [] }, context) {
    refuseAnchors(context, [...files, ...commands]);
    const anchors = { files: files.map((file) => fromRoot(context, file)), commands };
    const memory = firstVersion({ gist, content, kind, ...anchors, author: context.actor });
    ensureState(context.project);
    const view = new MemoryView(context);
    view.store.write(() => {
      view.store.insert(memory);
      view.store.anchorAgain(memory.id, []);
    });
    settleAnchors(view);
    grantReceipts(context, [memory]);
    const personal = context.project.isPersonal;
    return { id: memory.id, version: memory.version, personal, near_duplicates: await adviceFor(memory, context) };
  },
  render({ id, version, personal, near_duplicates }, context) {
    const stored = `Remembered [${id}]${personal ? " for all your projects" : ""}, version ${version}.`;
    if (near_duplicates.length === 0) return stored;
    return [
      `${stored} These say much the same:`,
      similar.render(near_duplicates, context),
      `If one is the same lesson, fetch it and add what is new with ${spelled(context, "memory_amend")}, then ` +
        `retire ${id} as superseded by it.`,
    ].join("\n");
  },
});
