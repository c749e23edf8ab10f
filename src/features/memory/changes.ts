import * as v from "valibot";
import { Failure, usageFailure } from "../../core/base/failure.ts";
import type { Context } from "../../core/operation/context.ts";
import { personalProject } from "../../core/project/personal.ts";
import { fromRoot } from "./anchors/infer.ts";
import { settleAnchors } from "./anchors/table.ts";
import { mustFind } from "./lookup.ts";
import { defineById, refuseAnchors } from "./personal.ts";
import { grantReceipts, requireReceipt } from "./receipts.ts";
import {
  ANCHOR_FIELDS,
  ANCHOR_FLAGS,
  ANCHOR_HELP,
  ContentSchema,
  GistSchema,
  ID_HELP,
  IdSchema,
  type Memory,
  ReasonSchema,
  substanceOf,
} from "./record.ts";
import { renderConflict, stateOf } from "./render.ts";
import { holderOfText } from "./store.ts";
import { checkChain } from "./supersession.ts";
import { adopt, revise } from "./team/writing.ts";
import { MemoryView } from "./view.ts";

const TARGET = { id: IdSchema, version: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))) };
const VERSION_HELP = "The version that you read; by default, the one you last fetched";

type Changed =
  Pick<Memory, "id" | "version" | "state" | "superseded_by" | "shared"> | { conflict: true; current: Memory };

/** Applies a change to the version that the caller has read. A newer version is a conflict, which is no error. */
function change(
  target: { id: string; version?: number },
  context: Context,
  apply: (current: Memory, view: MemoryView) => Memory,
): Changed {
  const view = new MemoryView(context);
  const { memory, conflict } = view.store.write(() => {
    const current = mustFind(view, target.id);
    if ((target.version ?? current.version) !== current.version) return { memory: current, conflict: true };
    if (current.state !== "live") {
      const instead = current.superseded_by ? "Change its replacement" : "Record a new memory";
      throw new Failure("inactive", `${current.id} is ${stateOf(current)}, so it cannot change. ${instead} instead.`);
    }
    requireReceipt(context, current);
    return { memory: apply(current, view), conflict: false };
  });
  settleAnchors(new MemoryView(context));
  grantReceipts(context, [memory]);
  const { id, version, state, superseded_by, shared } = memory;
  return conflict ? { conflict: true, current: memory } : { id, version, state, superseded_by, shared };
}

function renderChange(changed: Changed): string {
  if ("conflict" in changed) return renderConflict(changed.current, "Merge with this, then pass version");
  const { id, version, state, shared } = changed;
  const file = shared ? ` ${shared} is ${state === "live" ? "rewritten" : "deleted"}: commit that for the team.` : "";
  return (state === "live" ? `Amended [${id}], now version ${version}.` : `[${id}] is now ${stateOf(changed)}.`) + file;
}

const isConflict = (changed: Changed): boolean => "conflict" in changed;

export const amend = defineById({
  name: "memory_amend",
  summary: "Replace the gist, content or anchors of a memory that you have fetched. Earlier versions are kept.",
  tier: "write",
  input: v.strictObject({
    ...TARGET,
    gist: v.optional(GistSchema),
    content: v.optional(ContentSchema),
    ...ANCHOR_FIELDS,
  }),
  cli: {
    positionals: ["id"],
    stdin: "content",
    flags: ANCHOR_FLAGS,
    help: {
      id: ID_HELP,
      version: VERSION_HELP,
      gist: "The new gist",
      content: "The whole new content",
      files: `${ANCHOR_HELP.files}; "" for none`,
      commands: `${ANCHOR_HELP.commands}; "" for none`,
    },
  },
  run({ id, version, ...given }, context) {
    if (Object.keys(given).length === 0) throw usageFailure("Give a new gist, new content or new anchors.");
    refuseAnchors(context, [...(given.files ?? []), ...(given.commands ?? [])]);
    const fields = { ...given, ...(given.files && { files: given.files.map((file) => fromRoot(context, file)) }) };
    return change({ id, version }, context, (current, view) => {
      if (substanceOf({ ...current, ...fields }) === substanceOf(current)) return current;
      const next = revise(view, current, { ...fields, author: context.actor });
      // A new text is held to be true of the files as they are now. New anchors alone check nothing.
      const isReworded = next.gist !== current.gist || next.content !== current.content;
      view.store.anchorAgain(next.id, isReworded ? [] : [holderOfText(next.id, next)]);
      return next;
    });
  },
  render: renderChange,
  fellShort: isConflict,
});

function replacementIn(view: MemoryView, id: string): Memory {
  if (view.find(id) || !personalProject()) return mustFind(view, id);
  const which = view.context.project.isPersonal ? "personal memory" : "memory of this project";
  throw new Failure("not_found", `No ${which} has the id ${id}, and only another ${which} can replace one.`);
}

export const retire = defineById({
  name: "memory_retire",
  summary: "Take a fetched memory out of use, with the reason, and the id of its replacement if it has one.",
  tier: "write",
  input: v.strictObject({ ...TARGET, reason: v.optional(ReasonSchema), superseded_by: v.optional(IdSchema) }),
  cli: {
    positionals: ["id"],
    help: {
      id: ID_HELP,
      version: VERSION_HELP,
      reason: "Why it no longer holds",
      superseded_by: "The memory that replaces it",
    },
  },
  run({ reason, superseded_by, ...target }, context) {
    return change(target, context, (current, view) => {
      const replacement = superseded_by === undefined ? undefined : replacementIn(view, superseded_by);
      if (replacement?.state === "retired") {
        throw new Failure("bad_supersession", `${replacement.id} is retired, so it cannot replace anything.`);
      }
      // Checked before a shared file is deleted, and a link needs a private record to point at.
      if (replacement) adopt(view, replacement);
      checkChain(view.store, { ...current, superseded_by: replacement?.id ?? null });
      return revise(view, current, {
        state: replacement ? "superseded" : "retired",
        superseded_by: replacement?.id ?? null,
        reason: reason ?? null,
        author: context.actor,
      });
    });
  },
  render: renderChange,
  fellShort: isConflict,
});
