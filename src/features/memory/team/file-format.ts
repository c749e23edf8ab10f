import * as v from "valibot";
import { Failure } from "../../../core/base/failure.ts";
import { checkFormat } from "../../../core/base/format-version.ts";
import { frontMatterOf } from "../../../core/base/front-matter.ts";
import { describeIssues } from "../../../core/base/issues.ts";
import { refuseSecrets } from "../../../core/secrets/redaction.ts";
import { FILE_FORMAT, formatIn } from "../file-version.ts";
import {
  CommandsSchema,
  ContentSchema,
  FilesSchema,
  firstVersion,
  GistSchema,
  ID_PATTERN,
  KINDS,
  newId,
  ProjectPathSchema,
} from "../record.ts";
import type { TeamNote } from "./notes.ts";

const lowered = v.pipe(v.string(), v.trim(), v.toLowerCase());
const oneOrMany = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === "string" ? [value] : value)),
);

const FIELDS = {
  id: v.optional(v.pipe(lowered, v.regex(ID_PATTERN, "must be a Rutter id, or left out"))),
  kind: v.optional(v.pipe(lowered, v.picklist(KINDS)), "lesson"),
  pinned: v.optional(v.boolean(), false),
  files: v.optional(v.pipe(oneOrMany, FilesSchema), []),
  commands: v.optional(v.pipe(oneOrMany, CommandsSchema), []),
  date: v.optional(
    v.pipe(
      v.string(),
      v.check((date) => Date.parse(date) > 0 && /^\d{4}-/.test(date), "must be as 2027-01-31"),
    ),
  ),
  checked: v.optional(
    v.record(ProjectPathSchema, v.pipe(v.string(), v.regex(/^[\da-f]{7,64}$/, "must be a git blob id"))),
    {},
  ),
};
const NoteSchema = v.object({ ...FIELDS, gist: GistSchema, content: ContentSchema });

const refusal = (why: string): Failure => new Failure("bad_shared_file", why);

const isFormatKey = ([name]: [string, unknown]): boolean => name.toLowerCase() === "format";
const isVersion = (field: [string, unknown]): boolean => isFormatKey(field) && formatIn(field[1]) !== undefined;

function conflictLine(lines: string[]): number {
  const opening = lines.findIndex((line) => /^<{7}(?: |$)/.test(line));
  return opening >= 0 && lines.slice(opening).some((line) => /^>{7}(?: |$)/.test(line)) ? opening + 1 : 0;
}

/** Throws, with the cause, where the file is no memory. */
export function parseNote(path: string, text: string): TeamNote {
  const lines = text.trimStart().split(/\r*\n/);
  const conflict = conflictLine(text.split(/\r*\n/));
  if (conflict) throw refusal(`It has conflict markers from line ${conflict}.`);
  const { fields, lineCount } = frontMatterOf(lines);
  const isEmptyMatter = lineCount > 0 && lines.slice(1, lineCount - 1).every((line) => /^\s*(#|$)/.test(line));
  if (lines[0]?.trimEnd() === "---" && !fields && !isEmptyMatter)
    throw refusal("Its front matter is not closed, or is not YAML fields.");
  const given = Object.entries(fields ?? {}).filter(([, value]) => value !== null);
  checkFormat(formatIn(given.find(isVersion)?.[1]), FILE_FORMAT, "It");
  const isOurs = ([name]: [string, unknown]): boolean => Object.hasOwn(FIELDS, name.toLowerCase());
  const [heading = "", ...rest] = lines.slice(lineCount).join("\n").trim().split("\n");
  if (!/^#+ /.test(heading)) throw refusal("It must start with its gist as a heading, such as `# Tests hang when…`.");

  const parsed = v.safeParse(NoteSchema, {
    ...Object.fromEntries(given.filter(isOurs).map(([name, value]) => [name.toLowerCase(), value])),
    gist: heading.replace(/^#+ /, ""),
    content: rest.join("\n").replace(/^\s*\n/, ""),
  });
  if (!parsed.success) throw refusal(`Its ${describeIssues(parsed.issues)}.`);
  const { id = newId(path), date, checked, ...said } = parsed.output;
  // A file says the same whoever reads it, whatever their variables hold.
  refuseSecrets({ gist: said.gist, content: said.content, commands: said.commands }, "", () => []);
  const time = new Date(date ?? Date.now()).toISOString();
  const memory = firstVersion({ ...said, id, tier: "long_term", author: "team", created_at: time, updated_at: time });
  return {
    memory: { ...memory, shared: path },
    checked,
    extra: Object.fromEntries(given.filter((field) => !isOurs(field))),
  };
}

export function formatNote({ memory, checked, extra }: TeamNote): string {
  const { id, kind, pinned, files, commands, gist, content, updated_at } = memory;
  const quoted = JSON.stringify;
  const block = (name: string, items: string[]): string[] =>
    items.length > 0 ? [`${name}:`, ...items.map((item) => `  ${item}`)] : [];
  const others = Object.entries(extra).filter((field) => !isVersion(field));
  const head = [
    ...(others.some(isFormatKey) ? [] : [`format: ${FILE_FORMAT}`]),
    `id: ${id}`,
    `date: ${updated_at.slice(0, 10)}`,
    ...(kind === "lesson" ? [] : [`kind: ${kind}`]),
    ...(pinned ? ["pinned: true"] : []),
    ...block(
      "files",
      files.map((file) => `- ${quoted(file)}`),
    ),
    ...block(
      "commands",
      commands.map((command) => `- ${quoted(command)}`),
    ),
    ...block(
      "checked",
      Object.entries(checked).map(([file, blob]) => `${quoted(file)}: ${quoted(blob)}`),
    ),
    ...others.map(([name, value]) => `${/^[\w-]+$/.test(name) ? name : quoted(name)}: ${quoted(value)}`),
  ];
  return `---\n${head.join("\n")}\n---\n\n# ${gist}\n\n${content.trimEnd()}\n`;
}
