// What a project may write about its rules, in its config and in a pack.
import * as v from "valibot";
import { messageOf } from "../../core/base/failure.ts";
import { choice, listOf, tableOf, wholeNumber } from "../../core/base/issues.ts";
import { oneLine, someText, switchedOff } from "../../core/operation/schemas.ts";
import type { Section } from "../../core/project/config.ts";
import { LANGUAGE_NAMES, languageOf } from "./languages.ts";
import { regexOf } from "./matching.ts";
import { MOMENTS, type Moment } from "./model.ts";

function regexFault(source: string): string | undefined {
  if (source.includes("\b"))
    return "holds a backspace, which is what \\b is in double quotes. Put it in 'single quotes'";
  try {
    return void regexOf(source);
  } catch (error) {
    return `is no valid regular expression (${messageOf(error).replace(/^.*: /, "")})`;
  }
}

const Word = oneLine(1000);
const Words = listOf(Word);
const SomeWords = v.pipe(Words, v.minLength(1, "must name at least one"));
const NoWords = v.optional(Words, []);
const Regex = v.pipe(
  someText(4000),
  v.check(
    (source) => !regexFault(source),
    ({ input }) => regexFault(input) ?? "",
  ),
);
const Regexes = listOf(Regex);
const Level = choice(["deny", "ask", "warn"]);
const Message = someText(2000);
const Seconds = (usual: number) => v.optional(wholeNumber(1, 600), usual);
const Free = v.record(v.string(), v.unknown());

export const RuleName = v.pipe(v.string(), v.regex(/^\w[\w-]{0,63}$/, "must be named with letters, digits and dashes"));

/** Which of the changes in scope call for something. With none of these, any does. */
const WHEN = {
  when_added: switchedOff,
  existing_only: switchedOff,
  diff_adds: v.optional(Regex),
  except: v.optional(Regex),
  when_keys: NoWords,
};

const ON_FILES = ["write", "commit", "turn-end"] as const;
const ON_PATHS = ["write", "delete", "commit", "turn-end"] as const;

/** Each kind of check: the moments that it can be bound to, those that it takes unless told, and its own keys. */
export const KINDS = {
  "text-ban": {
    can: ON_FILES,
    at: ["write", "commit"],
    keys: { pattern: v.pipe(Regexes, v.minLength(1, "must name at least one")), multiline: switchedOff },
  },
  "ast-grep": {
    can: ON_FILES,
    at: ["write", "commit"],
    keys: {
      pattern: NoWords,
      rule: v.optional(Free),
      constraints: v.optional(Free),
      language: v.optional(choice(LANGUAGE_NAMES)),
    },
    oneOf: ["pattern", "rule"],
  },
  "json-invariant": {
    can: ON_FILES,
    at: ["write", "commit"],
    keys: {
      key: SomeWords,
      equals: v.optional(v.unknown()),
      matches: v.optional(Regex),
      keys_prefixed_with: NoWords,
      required: switchedOff,
      absent: switchedOff,
      stays: switchedOff,
    },
    oneOf: ["equals", "matches", "keys_prefixed_with", "required", "absent", "stays"],
  },
  "sibling-exists": { can: ON_FILES, at: ["commit", "turn-end"], keys: { sibling: SomeWords } },
  "symbols-in-sibling": { can: ON_FILES, at: ["commit", "turn-end"], keys: { sibling: SomeWords } },
  "protected-path": {
    can: ON_PATHS,
    at: ["write", "delete"],
    keys: { existing_only: switchedOff, allow_delete: switchedOff },
  },
  "canonical-files": {
    can: ON_FILES,
    at: ["write", "commit"],
    keys: { root: v.optional(Word, "."), allow: NoWords, folders: NoWords },
  },
  "one-writer": { can: ON_PATHS, at: ["write", "delete"], keys: { writers: Words } },
  "ban-commands": {
    can: ["command"],
    at: ["command"],
    keys: { commands: NoWords, pattern: v.optional(Regexes, []), match_heredocs: switchedOff, as_typed: switchedOff },
    oneOf: ["commands", "pattern"],
  },
  "commit-reason": { can: ["commit"], at: ["commit"], keys: { token: Word, ...WHEN } },
  "change-together": { can: ["commit", "turn-end"], at: ["commit"], keys: { then_any: SomeWords, ...WHEN } },
  "exec-passes": { can: ["commit", "turn-end"], at: ["commit"], keys: { run: someText(4000), timeout: Seconds(120) } },
  imports: {
    can: ON_FILES,
    at: ["write", "commit"],
    keys: { forbid: NoWords, only: NoWords, require: NoWords },
    oneOf: ["forbid", "only", "require"],
  },
  "ran-since-edit": {
    can: ["commit", "turn-end"],
    at: ["turn-end"],
    keys: { must_run: SomeWords, any_exit: switchedOff },
  },
  "commit-message": {
    can: ["commit"],
    at: ["commit"],
    keys: { must_match: v.optional(Regex), must_not_match: v.optional(Regexes, []), ...WHEN },
    oneOf: ["must_match", "must_not_match"],
  },
  secrets: { can: ON_FILES, at: ["write", "commit"], keys: {} },
  "repeated-call": { can: ["command"], at: ["command"], keys: { times: wholeNumber(2, 30) } },
  custom: {
    can: MOMENTS,
    at: ["write", "commit"],
    keys: { script: Word, options: v.optional(Free, {}), timeout: Seconds(5) },
  },
} as const satisfies Record<string, { can: readonly Moment[]; at: Moment[]; keys: v.ObjectEntries; oneOf?: string[] }>;

export type KindName = keyof typeof KINDS;

type OutputOf<Keys> = { [Key in keyof Keys]: Keys[Key] extends v.GenericSchema ? v.InferOutput<Keys[Key]> : never };
export type OptionsOf<Kind extends KindName> = OutputOf<(typeof KINDS)[Kind]["keys"]>;

const FILE_EXAMPLE = {
  path: v.optional(Word),
  content: v.optional(v.string()),
  before: v.optional(v.string()),
  deleted: switchedOff,
};

const ExampleTable = tableOf({
  ...FILE_EXAMPLE,
  changes: v.optional(v.array(tableOf(FILE_EXAMPLE)), []),
  files: v.optional(v.record(v.string(), v.string()), {}),
  command: v.optional(v.string()),
  message: v.optional(v.string()),
  agent: v.optional(Word),
  ran: NoWords,
  exit_code: v.optional(wholeNumber(0, 255), 0),
  repeats: v.optional(wholeNumber(1, 100), 1),
});

export const exampleOf = (fields: object): Example => v.parse(ExampleTable, fields);
export type Example = v.InferOutput<typeof ExampleTable>;

const OneExample = v.lazy((input) =>
  input === undefined ? v.union([v.string(), ExampleTable]) : typeof input === "string" ? v.string() : ExampleTable,
);
const Examples = v.optional(listOf(OneExample as v.GenericSchema<string, string | Example>), []);

const EVERY_PATH: string[] = [];
const Disabled = v.optional(
  v.pipe(v.string('must be the reason, as in disabled = "why"'), v.nonEmpty("must be the reason")),
);

const SCOPE = {
  // An empty list, as from a parameter that was left empty, must not come to mean every file.
  on: v.optional(
    v.lazy((input) => (input === EVERY_PATH ? Words : SomeWords)),
    EVERY_PATH,
  ),
  ignore: NoWords,
  for: NoWords,
  disabled: Disabled,
  description: v.optional(Word),
};

const COMMON = {
  ...SCOPE,
  message: Message,
  level: v.optional(Level, "deny"),
  ignored_files: switchedOff,
  pass: Examples,
  block: Examples,
};

export type GuardrailSettings = v.InferOutput<v.ObjectSchema<typeof COMMON, undefined>> & {
  check: KindName;
  at: Moment[];
};

const isGiven = (value: unknown, key: string): boolean =>
  Array.isArray(value)
    ? value.length > 0 || key === "equals"
    : value !== undefined && (value !== false || key === "equals");

function schemaOf(name: KindName): v.GenericSchema {
  const kind: { can: readonly Moment[]; at: readonly Moment[]; keys: v.ObjectEntries; oneOf?: readonly string[] } =
    KINDS[name];
  const at = v.optional(v.pipe(listOf(choice(kind.can)), v.minLength(1, "must name a moment")), [...kind.at]);
  return v.pipe(
    tableOf({ check: choice([name]), at, ...kind.keys, ...COMMON }),
    v.check(
      (rule) => kind.oneOf?.some((key) => isGiven(Reflect.get(rule, key), key)) ?? true,
      `needs one of ${kind.oneOf?.join(", ")}`,
    ),
    v.check(
      (rule) => !rule.at.includes("command") || rule.at.length > 1 || rule.on.length + rule.ignore.length === 0,
      "judges commands, so it takes no `on` or `ignore`",
    ),
    v.check(
      (rule) =>
        name !== "ast-grep" ||
        "language" in rule ||
        rule.on.every((glob) => !/^[^!].*(?<=\*)\.\w+$|^\*\.\w+$/.test(glob) || languageOf(glob)),
      `is on files in none of the languages that it can parse (${LANGUAGE_NAMES.join(", ")})`,
    ),
  );
}

const KIND_NAMES = Object.keys(KINDS) as KindName[];
const schemas = new Map<KindName, v.GenericSchema>();

export const GuardrailSchema = v.lazy((input) => {
  if (input === undefined) return v.union(KIND_NAMES.map(schemaOf));
  const name = KIND_NAMES.find((known) => known === String(Object(input).check).toLowerCase());
  if (!name) return v.object({ check: choice(KIND_NAMES) });
  return schemas.getOrInsertComputed(name, schemaOf);
}) as v.GenericSchema<unknown, GuardrailSettings>;

export const BreadcrumbSchema = v.pipe(
  tableOf({
    at: v.pipe(listOf(choice(["session", "touch", "command"])), v.minLength(1, "must name a moment")),
    text: v.optional(someText(3000)),
    file: v.optional(Word),
    commands: NoWords,
    ...SCOPE,
  }),
  v.check(({ text, file }) => (text === undefined) !== (file === undefined), "needs either `text` or `file`"),
  v.check(({ at, on }) => at.includes("touch") === on.length > 0, 'takes `on` with at = "touch", and only then'),
  v.check(
    ({ at, commands }) => at.includes("command") === commands.length > 0,
    'takes `commands` with at = "command", and only then',
  ),
);
export type BreadcrumbSettings = v.InferOutput<typeof BreadcrumbSchema>;

const OverrideSchema = v.pipe(
  tableOf({
    disabled: Disabled,
    reason: v.optional(Word),
    level: v.optional(Level),
    message: v.optional(Message),
    text: v.optional(someText(3000)),
    at: v.optional(Words),
    on: v.optional(Words),
    ignore: v.optional(Words),
    for: v.optional(Words),
  }),
  v.check(({ disabled, reason }) => Boolean(disabled ?? reason), 'needs reason = "why", or disabled = "why"'),
);

/** Every other key is one of the pack's parameters. */
const BindingSchema = v.objectWithRest(
  { overrides: v.optional(v.record(v.string(), OverrideSchema), {}) },
  v.unknown(),
);
export type Binding = v.InferOutput<typeof BindingSchema>;

/** A clone may add entries at once, but not replace one of the user's own. */
function namedEntries<Entry>(
  name: Section["name"],
  entry: v.GenericSchema<unknown, Entry>,
): Section<Record<string, Entry>> {
  return {
    name,
    schema: v.record(RuleName, entry),
    needsTrust: (withIt, withoutIt) =>
      Object.keys(withoutIt).some((key) => !Bun.deepEquals(withIt[key], withoutIt[key])),
  };
}

export const GUARDRAILS_SECTION = namedEntries("guardrails", GuardrailSchema);
export const BREADCRUMBS_SECTION = namedEntries("breadcrumbs", BreadcrumbSchema);
export const PACKS_SECTION = namedEntries("packs", BindingSchema);

const PolicySchema = tableOf({
  allowed_tools: v.optional(Words),
  ask_tools: NoWords,
  blocked_path_globs: NoWords,
  allowed_domains: v.optional(
    listOf(v.pipe(Word, v.toLowerCase(), v.regex(/^[^/\s]+$/, "must be a host name, such as example.com"))),
  ),
  max_steps: v.optional(wholeNumber(0, 1_000_000)),
});
export type Policy = v.InferOutput<typeof PolicySchema>;

const allowsMore = (list: string[] | undefined, than: string[] | undefined): boolean =>
  than !== undefined && (list?.some((item) => !than.includes(item)) ?? true);

export const POLICY_SECTION: Section<Policy> = {
  name: "policy",
  schema: PolicySchema,
  needsTrust: (withIt, withoutIt) =>
    allowsMore(withIt.allowed_tools, withoutIt.allowed_tools) ||
    allowsMore(withIt.allowed_domains, withoutIt.allowed_domains) ||
    allowsMore(withoutIt.ask_tools, withIt.ask_tools) ||
    allowsMore(withoutIt.blocked_path_globs, withIt.blocked_path_globs) ||
    (withIt.max_steps ?? 0) > (withoutIt.max_steps ?? Number.POSITIVE_INFINITY),
};

export const RULE_SECTIONS = [GUARDRAILS_SECTION, BREADCRUMBS_SECTION, PACKS_SECTION, POLICY_SECTION];
