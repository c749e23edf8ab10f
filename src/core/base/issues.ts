import * as v from "valibot";

type Issue = v.BaseIssue<unknown>;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  array: "a list",
};

function complaintOf(issue: Issue): string {
  // valibot's own wording quotes the value, which may be huge or a secret.
  if (!issue.message.startsWith("Invalid ")) return issue.message;
  if (issue.path?.at(-1)?.origin === "key") return issue.expected === "never" ? "is not known" : "is required";
  if (issue.type === "min_value") return `must be at least ${issue.requirement}`;
  if (issue.type === "max_value") return `must be at most ${issue.requirement}`;
  if (issue.type === "integer") return "must be a whole number";
  if (issue.type.endsWith("object")) return "must be a set of named fields";
  return `must be ${TYPE_NAMES[issue.type] ?? issue.expected ?? `a valid ${issue.type.replaceAll("_", " ")}`}`;
}

/** One clause per issue, such as "limit must be at most 50". */
export function describeIssues(issues: readonly Issue[], nameField = (path: string): string => path): string {
  return issues
    .slice(0, 5)
    .map((issue) => `${nameField(v.getDotPath(issue)?.slice(0, 80) ?? "the input")} ${complaintOf(issue)}`)
    .join("; ");
}

export function wholeNumber(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
}

/** A table in a file that people write by hand, so an unknown key is answered with the known ones. */
export function tableOf<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  return v.strictObject(entries, ({ expected }) =>
    expected === "never" ? `is not known (the keys are ${Object.keys(entries).join(", ")})` : "Invalid table",
  );
}

/** One of these words, in any letter case. */
export function choice<const Word extends string>(words: readonly Word[]): v.GenericSchema<string, Word> {
  return v.pipe(v.string(), v.toLowerCase(), v.picklist(words, `must be one of ${words.join(", ")}`));
}

/** A list, which may be written as its one item. */
export function listOf<Item>(item: v.GenericSchema<string, Item>): v.GenericSchema<unknown, Item[]> {
  const list = v.array(item);
  const lone = v.pipe(
    item,
    v.transform((value) => [value]),
  );
  // With no input it is asked for its JSON Schema.
  return v.lazy((input) =>
    input === undefined ? v.union([item, list]) : typeof input === "string" ? lone : list,
  ) as v.GenericSchema<unknown, Item[]>;
}
