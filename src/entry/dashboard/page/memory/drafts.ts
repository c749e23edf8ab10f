// What has been typed and not saved. It outlasts a change of view, a reload and a restart of the server.
import * as v from "valibot";
import type { Version } from "../../../../features/memory/index.ts";
import { Shared, useShared } from "../core/shared.ts";
import { keep, recall } from "../core/storage.ts";
import { FIELDS, textOf } from "./fields.ts";

const DRAFTS = "drafts";

/** For each field that was typed in: the text that the typing began from, and the text now. */
const DraftSchema = v.array(v.object({ field: v.picklist(FIELDS), base: v.string(), text: v.string() }));
const StoredSchema = v.fallback(v.pipe(v.string(), v.parseJson(), v.record(v.string(), DraftSchema)), {});

export type Draft = v.InferOutput<typeof DraftSchema>;

const drafts = new Shared(v.parse(StoredSchema, recall("sessionStorage", DRAFTS)));

export const useDrafts = (): Record<string, Draft> => useShared(drafts);

export function setDraft(id: string, draft: Draft | undefined): void {
  const { [id]: _replaced, ...others } = drafts.value;
  drafts.set(draft ? { ...others, [id]: draft } : others);
  keep("sessionStorage", DRAFTS, JSON.stringify(drafts.value));
}

/** An editor that is left with nothing typed does not open again. */
export function dropIfBlank(id: string): void {
  if (drafts.value[id]?.length === 0) setDraft(id, undefined);
}

/** The fields that someone else has changed too, and not to the same text. */
export const clashesIn = (draft: Draft, current: Version): Draft =>
  draft.filter(({ field, base, text }) => ![base, text].includes(textOf(current, field)));

addEventListener("beforeunload", (event) => {
  if (Object.values(drafts.value).some((draft) => draft.length > 0)) event.preventDefault();
});
