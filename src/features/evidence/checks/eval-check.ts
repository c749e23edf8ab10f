// Gives each case of a JSONL file to a runner, and scores what it answers.
import { join } from "node:path";
import * as v from "valibot";
import { messageOf } from "../../../core/base/failure.ts";
import { choice, describeIssues } from "../../../core/base/issues.ts";
import { plainEnvironment, runToEnd, Tail } from "../../../core/base/process.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { CheckSettings } from "../settings.ts";
import { concluded, type Observation } from "./runs.ts";

const ANSWER_LIMIT = 8 * 1024 * 1024;

const holds = (whole: unknown, part: unknown): boolean =>
  Array.isArray(whole)
    ? whole.some((item) => Bun.deepEquals(item, part))
    : typeof whole === "string" && whole.includes(String(part));
const ordered =
  (test: (a: number, b: number) => boolean) =>
  (a: unknown, b: unknown): boolean =>
    typeof a === typeof b && test(a as number, b as number);

const OPERATORS = {
  equals: (a: unknown, b: unknown) => Bun.deepEquals(a, b),
  not_equals: (a: unknown, b: unknown) => !Bun.deepEquals(a, b),
  gt: ordered((a, b) => a > b),
  gte: ordered((a, b) => a >= b),
  lt: ordered((a, b) => a < b),
  lte: ordered((a, b) => a <= b),
  contains: holds,
};

const Assertion = v.object({
  path: v.string(),
  value: v.unknown(),
  operator: v.optional(choice(Object.keys(OPERATORS) as (keyof typeof OPERATORS)[]), "equals"),
});

const CaseSchema = v.pipe(
  v.object({
    id: v.union([v.string(), v.number()]),
    input: v.unknown(),
    expected: v.unknown(),
    scoring: v.optional(choice(["exact", "contains", "json_path", "custom"]), "exact"),
  }),
  v.check(
    ({ scoring, expected }) => scoring === "exact" || scoring === "contains" || v.is(Assertion, expected),
    "needs a `path` and a `value` in `expected`",
  ),
);
type Case = v.InferOutput<typeof CaseSchema>;

function casesIn(text: string): Case[] {
  return text.split("\n").flatMap((line, at) => {
    if (!line.trim()) return [];
    const { issues, output } = v.safeParse(v.pipe(v.string(), v.parseJson(undefined, "is not JSON"), CaseSchema), line);
    if (issues) throw new Error(`line ${at + 1}: ${describeIssues(issues)}`);
    return output as Case;
  });
}

function isRight({ scoring, expected }: Case, printed: string): boolean {
  const [parsed = printed.trim()] = v.is(v.pipe(v.string(), v.parseJson()), printed) ? [JSON.parse(printed)] : [];
  const answer = typeof parsed === "object" && parsed !== null && "output" in parsed ? parsed.output : parsed;
  if (scoring === "exact") return Bun.deepEquals(answer, expected) || printed.trim() === expected;
  if (scoring === "contains") return holds(answer, expected);
  const { path, value, operator } = v.parse(Assertion, expected);
  const found = (path.replace(/^\$/, "").match(/[^.[\]]+/g) ?? []).reduce(
    (at: unknown, key) => (Object.hasOwn(Object(at), key) ? Object(at)[key] : undefined),
    answer,
  );
  return found !== undefined && OPERATORS[operator](found, value);
}

export async function runEval(
  { run = "", dataset = "", min_pass_rate, timeout, env }: CheckSettings,
  cwd: string,
): Promise<Omit<Observation, "ms">> {
  let cases: Case[];
  try {
    cases = casesIn(textAt(join(cwd, dataset)) ?? "");
  } catch (error) {
    return concluded("unobserved", `${dataset} cannot be read: ${messageOf(error)}.`);
  }
  if (cases.length === 0) return concluded("unobserved", `${dataset} is missing, or has no case.`);
  const deadline = Date.now() + timeout * 1000;
  const wrong: string[] = [];
  for (const one of cases) {
    const output = { stdout: new Tail(ANSWER_LIMIT), stderr: new Tail(64 * 1024) };
    const ending = await runToEnd(["sh", "-c", run], {
      cwd,
      env: { ...plainEnvironment(), ...env },
      timeoutMs: Math.max(1, deadline - Date.now()),
      input: JSON.stringify({ id: one.id, input: one.input }),
      onOutput: (bytes, stream) => output[stream].add(bytes),
    });
    if (ending.exitCode !== 0)
      return { ...ending, output: `The runner failed on case ${one.id}.\n${output.stderr.text}` };
    if (!isRight(one, output.stdout.text)) wrong.push(`Case ${one.id} is wrong.`);
  }
  const passed = cases.length - wrong.length;
  const reason = `${passed} of ${cases.length} cases are right, and ${Math.round(1000 * min_pass_rate) / 10}% must be.`;
  return {
    ...concluded(passed / cases.length >= min_pass_rate ? "passed" : "failed", reason, wrong.join("\n")),
    tests: { passed, failed: wrong.length, skipped: 0 },
  };
}
