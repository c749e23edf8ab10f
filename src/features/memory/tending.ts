// Keeping memories true and where they belong.

import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { counted, listed } from "../../core/base/words.ts";
import { TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import { spelled } from "../../core/operation/context.ts";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { grantTrust } from "../../core/project/trust.ts";
import { Drifts } from "./anchors/drift.ts";
import { staleIds } from "./anchors/stale.ts";
import { settleAnchors } from "./anchors/table.ts";
import { mustFind } from "./lookup.ts";
import { listMarker, pinsLeftOut } from "./openers.ts";
import { defineById, isPersonalId } from "./personal.ts";
import { carryReceipt, grantReceipts, refuseOutdated } from "./receipts.ts";
import { ID_HELP, IdSchema, type Memory, OBSERVER, summaryOf } from "./record.ts";
import { renderConflict, renderDrifts, renderLine, stateOf } from "./render.ts";
import { checkChain } from "./supersession.ts";
import { pinItem } from "./team/notes.ts";
import { blobsNow, revise, share, writeNote } from "./team/writing.ts";
import { MemoryView } from "./view.ts";

const REVIEWED_AT_ONCE = 50;
const BY_ID = { positionals: ["id"], help: { id: ID_HELP } };

function mustBeLive(memory: Memory): Memory {
  if (memory.state === "live") return memory;
  throw new Failure(
    "inactive",
    `${memory.id} is ${stateOf(memory)}. \`rutter memory restore\` brings back an earlier version.`,
  );
}

export const review = defineOperation({
  name: "memory_review",
  summary: "List the memories whose files have changed or gone.",
  tier: "read",
  input: v.strictObject({}),
  run(_input, context) {
    const view = new MemoryView(context);
    const drifts = new Drifts(view);
    const mark = listMarker(view, drifts);
    const results = staleIds(view, drifts)
      .flatMap((id) => view.get(id) ?? [])
      .map((memory) => mark(summaryOf(memory)));
    return {
      results: results.sort((a, b) => a.updated_at.localeCompare(b.updated_at)),
      skipped_files: view.team.problems,
    };
  },
  render({ results, skipped_files }, context) {
    const more = results.length > REVIEWED_AT_ONCE ? [`And ${results.length - REVIEWED_AT_ONCE} more.`] : [];
    const advice = `Check each against its files, then amend it, retire it, or pass it to ${spelled(context, "memory_confirm")}.`;
    const lines =
      results.length > 0
        ? [...results.slice(0, REVIEWED_AT_ONCE).map(renderLine), ...more, advice]
        : ["No memory needs a look."];
    // The command line warns of these by itself.
    return [...lines, ...(context.surface === "cli" ? [] : skipped_files)].join("\n");
  },
});

export const confirm = defineById({
  name: "memory_confirm",
  summary: "Clear a memory's stale mark, once you have checked that it still holds.",
  tier: "write",
  input: v.strictObject({ id: IdSchema }),
  cli: BY_ID,
  run({ id }, context) {
    const view = new MemoryView(context);
    const drifts = new Drifts(view);
    const memory = mustBeLive(mustFind(view, id));
    const adopted = memory.author === OBSERVER && !memory.shared;
    if (adopted) {
      view.store.write(() => {
        carryReceipt(context, memory, revise(view, mustFind(view, id), { author: context.actor }));
        view.store.anchorAgain(memory.id, []);
      });
      settleAnchors(view);
    }
    const cleared = drifts.of(memory);
    const note = view.note(memory.id);
    if (cleared.length > 0 && note) writeNote(view, { ...note, checked: blobsNow(view, memory) });
    // The file has no way to say that something is gone, so that is kept here, as all is for a private memory.
    if (cleared.length > 0) new Drifts(new MemoryView(context)).confirm(memory);
    return { id: memory.id, cleared, shared: memory.shared, ...(adopted && { adopted }) };
  },
  render({ id, cleared, shared, adopted }) {
    if (adopted) return `Confirmed [${id}]. It is now shown before its command, and stays until you retire it.`;
    if (cleared.length === 0) return `[${id}] was not marked.`;
    return `Confirmed [${id}], though ${renderDrifts(cleared)}.${shared ? ` ${shared} records that: commit it for the team.` : ""}`;
  },
});

export const pin = defineById({
  name: "memory_pin",
  summary: "Have a memory open every session, as far as there is room.",
  tier: "shell",
  input: v.strictObject({ id: IdSchema, off: switchedOff }),
  cli: { ...BY_ID, help: { id: ID_HELP, off: "Unpin it" } },
  run({ id, off }, context) {
    const view = new MemoryView(context);
    const memory = view.store.write(() => {
      const current = mustBeLive(mustFind(view, id));
      const isAsAsked = current.pinned === !off && (view.note(current.id)?.memory.pinned ?? !off) === !off;
      if (isAsAsked) return current;
      const next = revise(view, current, { pinned: !off, author: context.actor, updated_at: current.updated_at });
      carryReceipt(context, current, next);
      return next;
    });
    const after = new MemoryView(context);
    const pins_left_out = pinsLeftOut(after, new Drifts(after));
    return { id: memory.id, pinned: memory.pinned, shared: memory.shared, pins_left_out };
  },
  render({ id, pinned, shared, pins_left_out }) {
    const effect = pins_left_out.includes(id) ? "but a session's start has no room for it" : "and opens every session";
    const ids = listed(
      pins_left_out.map((one) => `[${one}]`),
      20,
    );
    const warning = ids && `\nLeft out for lack of room: ${ids}. Unpin some with --off, or shorten their gists.`;
    return `[${id}] is ${pinned ? `pinned, ${effect}` : "not pinned"}.${shared ? ` ${shared} says so too.` : ""}${warning}`;
  },
});

export const shareOne = defineOperation({
  name: "memory_share",
  summary: "Write a memory to a file under .rutter/memories/, for the team to review and pull.",
  tier: "shell",
  input: v.strictObject({ id: IdSchema }),
  cli: BY_ID,
  run({ id }, context) {
    if (context.project.isPersonal || isPersonalId(context, id))
      throw new Failure("personal", `${id} is personal, and is never shared. Remember it again for this project.`);
    const view = new MemoryView(context);
    const found = mustFind(view, id);
    if (found.shared) return { id: found.id, path: found.shared, written: false };
    // One whose file was deleted on this branch can be shared again.
    const memory = mustBeLive(view.store.get(found.id) ?? found);
    const stale = new Drifts(view).of(memory);
    if (stale.length > 0) {
      throw new Failure(
        "stale",
        `${memory.id} may be out of date: ${renderDrifts(stale)}. Amend or confirm it, then share it.`,
      );
    }
    const path = view.store.write(() => share(view, memory));
    const after = new MemoryView(context);
    settleAnchors(after);
    const note = after.note(memory.id);
    if (note?.memory.pinned && context.actor === TERMINAL_ACTOR) grantTrust(context.project, [pinItem(note.memory)]);
    return { id: memory.id, path, written: true };
  },
  render: ({ id, path, written }) =>
    written
      ? `Wrote [${id}] to ${path}. Read it over and commit it; teammates have it when they pull.`
      : `[${id}] is already shared in ${path}.`,
});

const VersionSchema = wholeNumber(1, Number.MAX_SAFE_INTEGER);

export const restore = defineById({
  name: "memory_restore",
  summary: "Make an earlier version of a memory its current one, as a new version.",
  tier: "shell",
  input: v.strictObject({ id: IdSchema, version: VersionSchema, over: v.optional(VersionSchema) }),
  cli: {
    positionals: ["id", "version"],
    help: {
      id: ID_HELP,
      version: "As `rutter memory history` lists it",
      over: "The current version as you read it; by default, the one you last read",
    },
  },
  run({ id, version, over }, context) {
    const view = new MemoryView(context);
    const { memory, conflict } = view.store.write(() => {
      const found = mustFind(view, id);
      if (found.shared) {
        // Earlier private text must not reach the team unseen.
        throw new Failure("shared", `${found.id} is shared. Amend it, or restore ${found.shared} with git.`);
      }
      if (over === undefined) refuseOutdated(context, found);
      else if (over !== found.version) return { memory: found, conflict: true };
      // One whose file this branch has deleted becomes private again.
      if (view.team.withdrawn.has(found.id)) view.store.db.query("DELETE FROM shared WHERE id = ?").run(found.id);
      const current = view.store.get(found.id) ?? found;
      const earlier = view.store.earlierVersions(current.id);
      const wanted = [...earlier, current][version - 1];
      if (!wanted) throw new Failure("not_found", `${current.id} has ${counted(current.version, "version")}.`);
      if (wanted.superseded_by && !view.store.get(wanted.superseded_by)) {
        throw new Failure(
          "bad_supersession",
          `What replaced ${current.id} in that version has been erased. Choose another.`,
        );
      }
      checkChain(view.store, { ...current, superseded_by: wanted.superseded_by });
      const change = {
        ...wanted,
        pinned: current.pinned,
        author: context.actor,
        updated_at: new Date().toISOString(),
      };
      return { memory: revise(view, current, change), conflict: false };
    });
    grantReceipts(context, [memory]);
    if (conflict) return { conflict: true as const, current: memory };
    const stale = new Drifts(new MemoryView(context)).of(memory);
    return { id: memory.id, version: memory.version, state: memory.state, from: version, stale };
  },
  render({ current, id, version, state, from, stale }) {
    if (current) return renderConflict(current, "To restore over this, pass --over");
    const mark = stale.length > 0 ? ` It MAY BE STALE: ${renderDrifts(stale)}.` : "";
    return `[${id}] is ${state} as it was in version ${from}, and is now version ${version}.${mark}`;
  },
  fellShort: ({ conflict }) => conflict === true,
});

export const TENDING: Operation[] = [review, confirm, pin, shareOne, restore];
