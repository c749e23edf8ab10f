import * as v from "valibot";
import { Failure, usageFailure } from "../base/failure.ts";
import { type Context, spelled } from "../operation/context.ts";
import { defineOperation } from "../operation/operation.ts";
import { mustFind } from "./lookup.ts";
import { grantReceipts, hasReceipt } from "./receipts.ts";
import {
  ContentSchema,
  GistSchema,
  ID_HELP,
  IdSchema,
  type Memory,
  ReasonSchema,
  refuseCredentials,
} from "./record.ts";
import { renderRecord, stateOf } from "./render.ts";
import { openMemory } from "./store.ts";
import { checkChain } from "./supersession.ts";

const TARGET = { id: IdSchema, version: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))) };
const VERSION_HELP = "The version that you read; by default, the one you last fetched";

type Changed = Pick<Memory, "id" | "version" | "state" | "superseded_by"> | { conflict: true; current: Memory };

/** Applies a change to the version that the caller has read. A newer version is a conflict, which is no error. */
function change(
  target: { id: string; version?: number },
  context: Context,
  apply: (current: Memory) => Memory,
): Changed {
  const { memory, conflict } = context.resources.use(openMemory).write(() => {
    const current = mustFind(context, target.id);
    if ((target.version ?? current.version) !== current.version) return { memory: current, conflict: true };
    if (current.state !== "live") {
      const instead = current.superseded_by ? "Change its replacement" : "Record a new memory";
      throw new Failure("inactive", `${current.id} is ${stateOf(current)}, so it cannot change. ${instead} instead.`);
    }
    if (!hasReceipt(context, current)) {
      throw new Failure(
        "no_read_receipt",
        `You have not read version ${current.version} of ${current.id}. ` +
          `Read it with ${spelled(context, "memory_fetch")}, then try again.`,
      );
    }
    return { memory: apply(current), conflict: false };
  });
  grantReceipts(context, [memory]);
  const { id, version, state, superseded_by } = memory;
  return conflict ? { conflict: true, current: memory } : { id, version, state, superseded_by };
}

function renderChange(changed: Changed): string {
  if ("conflict" in changed) {
    const { current } = changed;
    return `Conflict: nothing was changed. Merge with this, then pass version ${current.version}.\n${renderRecord(current)}`;
  }
  const { id, version, state } = changed;
  return state === "live" ? `Amended [${id}], now version ${version}.` : `[${id}] is now ${stateOf(changed)}.`;
}

const isConflict = (changed: Changed): boolean => "conflict" in changed;

export const amend = defineOperation({
  name: "memory_amend",
  summary: "Replace the gist or content of a memory that you have fetched. Earlier versions are kept.",
  tier: "write",
  input: v.strictObject({ ...TARGET, gist: v.optional(GistSchema), content: v.optional(ContentSchema) }),
  cli: {
    positionals: ["id"],
    stdin: "content",
    help: { id: ID_HELP, version: VERSION_HELP, gist: "The new gist", content: "The whole new content" },
  },
  run({ gist, content, ...target }, context) {
    if (gist === undefined && content === undefined) throw usageFailure("Give a new gist, new content or both.");
    refuseCredentials({ gist, content });
    return change(target, context, (current) => {
      const text = { gist: gist ?? current.gist, content: content ?? current.content };
      if (text.gist === current.gist && text.content === current.content) return current;
      return context.resources.use(openMemory).revise(current, { ...text, author: context.actor });
    });
  },
  render: renderChange,
  fellShort: isConflict,
});

export const retire = defineOperation({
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
    refuseCredentials({ reason });
    const store = context.resources.use(openMemory);
    return change(target, context, (current) => {
      const replacement = superseded_by === undefined ? undefined : mustFind(context, superseded_by);
      if (replacement?.state === "retired") {
        throw new Failure("bad_supersession", `${replacement.id} is retired, so it cannot replace anything.`);
      }
      const retired = store.revise(current, {
        state: replacement ? "superseded" : "retired",
        superseded_by: replacement?.id ?? null,
        reason: reason ?? null,
        author: context.actor,
      });
      checkChain(store, retired);
      return retired;
    });
  },
  render: renderChange,
  fellShort: isConflict,
});
