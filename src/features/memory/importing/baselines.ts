// What an export says of the files that a version was true of.
import * as v from "valibot";
import { wholeNumber } from "../../../core/base/issues.ts";
import type { Anchor } from "../anchors/table.ts";
import { ProjectPathSchema } from "../record.ts";

export type ExportedAnchor = Omit<Anchor, "holder" | "id">;

const few = <Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> =>
  v.pipe(v.array(item), v.maxLength(1000, "must be at most 1,000"));

const Hash = v.pipe(v.number(), v.safeInteger());
const Run = v.strictTuple([Hash, wholeNumber(0, 2 ** 31)]);
const Passage = v.object({ run: Run, before: Hash, after: Hash, isQuoted: v.boolean(), copies: Hash });

const Baseline = v.object({
  digest: v.pipe(v.string(), v.regex(/^[\da-z]{0,13}$/, "must be a digest")),
  sample: few(Hash),
  keys: few(Hash),
  mentions: v.optional(v.object({ present: few(Run), absent: few(Run), passages: few(Passage) })),
  at: v.number(),
});

export const BaselinesSchema: v.GenericSchema<unknown, ExportedAnchor[]> = few(
  v.object({
    kind: v.picklist(["file", "folder", "glob"]),
    pattern: ProjectPathSchema,
    // A file can be renamed to what no anchor may name, and that must not make an export unreadable.
    paths: v.pipe(
      few(v.string()),
      v.transform((paths) => paths.filter((path) => v.is(ProjectPathSchema, path))),
    ),
    baselines: few(v.nullable(Baseline)),
  }),
);
