import { isAbsolute, normalize } from "node:path";
import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { oneLine, someText } from "../../core/operation/schemas.ts";
import type { Section } from "../../core/project/config.ts";
import { isHistoryName } from "./history/bases.ts";

const GIT_MODES = ["all", "tracked", "off"] as const;
export type GitMode = (typeof GIT_MODES)[number];

export interface Definition {
  /** From the worktree's root, so that each worktree has its own files; absolute for a folder outside the project. */
  path: string;
  description: string;
  include: string[];
  exclude: string[];
  git_mode: GitMode;
  max_file_bytes?: number;
}

export const NameSchema: v.GenericSchema<string> = v.pipe(
  oneLine(64),
  v.toLowerCase(),
  v.regex(/^[^\p{Cc}<>]+$/u, "must hold no control characters or angle brackets"),
);

const GlobsSchema = v.pipe(
  v.array(
    v.pipe(
      oneLine(256),
      v.check((glob) => glob.split(/\*+|\{/).length <= 9, "must have at most eight wildcards and braces"),
    ),
  ),
  v.maxLength(200, "must be at most 200 globs"),
);

/** A definition's fields with no defaults, as an edit takes them. */
export const FIELDS = {
  path: v.pipe(someText(4096), v.excludes("\0", "must be a path")),
  description: oneLine(1000),
  include: GlobsSchema,
  exclude: GlobsSchema,
  git_mode: v.picklist(GIT_MODES),
  max_file_bytes: wholeNumber(1, 64 * 1024 * 1024),
};

export const DefinitionSchema: v.GenericSchema<unknown, Definition> = v.strictObject({
  path: FIELDS.path,
  description: v.optional(v.union([v.literal(""), FIELDS.description], "must be text of at most 1,000 characters"), ""),
  include: v.optional(FIELDS.include, []),
  exclude: v.optional(FIELDS.exclude, []),
  git_mode: v.optional(v.pipe(v.string(), v.toLowerCase(), FIELDS.git_mode), "all"),
  max_file_bytes: v.optional(FIELDS.max_file_bytes),
});

export const liesOutside = (path: string): boolean => isAbsolute(path) || /^(~|\.\.)(\/|$)/.test(normalize(path));

export const KNOWLEDGE_SECTION: Section<Record<string, Definition>> = {
  name: "knowledge",
  schema: v.record(
    v.pipe(
      NameSchema,
      v.check((name) => !isHistoryName(name), "is reserved for history"),
    ),
    DefinitionSchema,
  ),
  needsTrust: (withIt, withoutIt) =>
    Object.entries(withIt).some(([name, own]) => liesOutside(own.path) && !Bun.deepEquals(own, withoutIt[name])),
};
