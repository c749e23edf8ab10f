import * as v from "valibot";
import { Failure } from "../../../core/base/failure.ts";
import { checkFormat } from "../../../core/base/format-version.ts";
import { describeIssues } from "../../../core/base/issues.ts";
import { oneLine } from "../../../core/operation/schemas.ts";
import { secretsOfCaller } from "../../../core/secrets/named.ts";
import { occurrences, refuseSecrets } from "../../../core/secrets/redaction.ts";
import { FILE_FORMAT, formatIn } from "../file-version.ts";
import {
  CommandsSchema,
  ContentSchema,
  FilesSchema,
  GistSchema,
  ID_PATTERN,
  KINDS,
  ReasonSchema,
  STATES,
  TIERS,
  type Version,
} from "../record.ts";
import { BaselinesSchema } from "./baselines.ts";

const Label = v.pipe(v.union([v.string(), v.number()], "must be text or a number"), v.transform(String), oneLine(256));

const Time = v.pipe(
  v.string(),
  v.check(
    (time) => /^\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-]\d\d:?\d\d))?$/.test(time) && Date.parse(time) > 0,
    "must be an ISO 8601 date, or a time with its zone",
  ),
  v.transform((time) => new Date(time).toISOString()),
);

const oneOf = <const Options extends readonly string[]>(options: Options) =>
  v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(options));

const VERSION = {
  gist: GistSchema,
  content: ContentSchema,
  superseded_by: v.optional(Label),
  state: v.optional(oneOf(STATES)),
  tier: v.optional(oneOf(TIERS), "journal"),
  kind: v.optional(oneOf(KINDS), "lesson"),
  pinned: v.optional(v.boolean(), false),
  files: v.optional(FilesSchema, []),
  commands: v.optional(CommandsSchema, []),
  reason: v.optional(ReasonSchema),
  author: v.optional(oneLine(256), "import"),
  updated_at: v.optional(Time),
  baselines: v.optional(BaselinesSchema, []),
};

/** Field names in any letter case; null and empty text mean that an optional field is absent. */
function tidied(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const fields = Object.entries(value).map(([name, field]) => [
    name
      .trim()
      .toLowerCase()
      .replace(/^(superseded|created|updated)[ -]?(by|at)$/, "$1_$2"),
    field,
  ]);
  return Object.fromEntries(fields.filter(([, field]) => field !== null && field !== ""));
}

const VersionSchema = v.object(VERSION);
const LineSchema = v.object({
  ...VERSION,
  id: v.optional(Label),
  key: v.optional(Label),
  created_at: v.optional(Time),
  history: v.optional(v.array(v.pipe(v.unknown(), v.transform(tidied), VersionSchema)), []),
});

// Version numbers follow from the order of the history.
const KNOWN_FIELDS = new Set([...Object.keys(LineSchema.entries), "version"]);

export type ImportedVersion = v.InferOutput<typeof VersionSchema>;
export type ImportedLine = v.InferOutput<typeof LineSchema> & {
  /** Such as "notes.jsonl line 3: ". */
  place: string;
  /** For another tool's record, the fields that it may change. */
  owns?: (keyof Version)[][];
};

export function badLine(place: string, problem: string): Failure {
  return new Failure("bad_import", `${place}${problem} Nothing was imported.`);
}

const NOT_JSON_CAUSES: [RegExp, string][] = [
  [/^```/, " but a Markdown fence"],
  [/^[[{]$|^\[/, " Lines, but the start of a list or of indented JSON"],
  [/,\s{0,8}\}?$/, ": it has a trailing comma"],
];

function parseLine(text: string, place: string, ignoredFields: Set<string>): ImportedLine {
  let json: unknown;
  try {
    json = tidied(JSON.parse(text));
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
    const cause = NOT_JSON_CAUSES.find(([pattern]) => pattern.test(text))?.[1] ?? "";
    const hint = cause || text.startsWith("{") ? "" : " To import Markdown, end the file's name with .md.";
    throw badLine(place, `This is not JSON${cause}. Each line must hold one whole object.${hint}`);
  }
  if (Array.isArray(json)) throw badLine(place, "This is a list. Each line must hold one object.");
  const format = formatIn((json as { format?: unknown } | null)?.format);
  checkFormat(format, FILE_FORMAT, `${place}Nothing was imported. This line`);
  const line = checkedLine(json, place);
  for (const name of Object.keys(json as object))
    if (!KNOWN_FIELDS.has(name) && !(name === "format" && format)) ignoredFields.add(name);
  return line;
}

export function checkedLine(fields: unknown, place: string): ImportedLine {
  const parsed = v.safeParse(LineSchema, tidied(fields), { abortPipeEarly: true });
  if (!parsed.success) throw badLine(place, `${describeIssues(parsed.issues)}.`);
  const line = { ...parsed.output, place };
  // An export must load whole, so a mere `NAME=value` in it is let through.
  const refuseKnown = (texts: Record<string, unknown>): void =>
    refuseSecrets(texts, place, (text) => occurrences(text, secretsOfCaller()));
  refuseKnown({ id: line.id, key: line.key });
  for (const { gist, content, files, commands, reason, author, state, superseded_by } of [...line.history, line]) {
    refuseKnown({ gist, content, files, commands, reason, author });
    if (state && (state === "superseded") !== (superseded_by !== undefined)) {
      throw badLine(place, 'state must be "superseded" exactly when superseded_by is given.');
    }
  }
  // Another tool's id is only a label here.
  return line.id === undefined || ID_PATTERN.test(line.id)
    ? line
    : { ...line, id: undefined, key: line.key ?? line.id };
}

export function parseImport(text: string, source: string): { lines: ImportedLine[]; ignoredFields: string[] } {
  const ignoredFields = new Set<string>();
  const lines = text.split(/\r\n|\r|\n/).flatMap((raw, at) => {
    const line = raw.trim();
    const isSkipped = line === "" || line.startsWith("#") || line.startsWith("//");
    return isSkipped ? [] : parseLine(line, `${source} line ${at + 1}: `, ignoredFields);
  });
  return { lines, ignoredFields: [...ignoredFields].slice(0, 20) };
}
