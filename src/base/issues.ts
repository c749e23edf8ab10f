import * as v from "valibot";

type Issue = v.BaseIssue<unknown>;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  array: "a list",
};

function complaintOf(issue: Issue): string {
  if (issue.path?.at(-1)?.origin === "key") return issue.expected === "never" ? "is not known" : "is required";
  // valibot's own wording quotes the value, which may be huge or a secret.
  if (!issue.message.startsWith("Invalid ")) return issue.message;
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
