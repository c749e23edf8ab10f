// A claim as it is given: flags over the environment over a file.

import { resolve } from "node:path";
import * as v from "valibot";
import { variables } from "../../../core/base/environment.ts";
import { usageFailure } from "../../../core/base/failure.ts";
import { readText } from "../../../core/base/files.ts";
import { describeIssues, listOf, tableOf } from "../../../core/base/issues.ts";
import type { Context } from "../../../core/operation/context.ts";
import { oneLine, redacted, switchedOff } from "../../../core/operation/schemas.ts";
import { parseToml, problemIn } from "../../../core/project/toml.ts";
import { refuseSecrets } from "../../../core/secrets/redaction.ts";
import { checksNothing } from "../checks/reading.ts";
import { fromRoot } from "../checks/run-checks.ts";
import type { Workspace } from "../checks/workspace.ts";
import { Commands } from "../settings.ts";

const SpecSchema = tableOf({
  intent: v.optional(oneLine(2000)),
  scope_path: v.optional(listOf(oneLine(1000)), []),
  predicted_outcome: v.optional(oneLine(2000)),
  falsifiers: Commands,
  must_not_break: Commands,
  schema_version: v.optional(v.unknown()),
});
type Given = v.InferOutput<typeof SpecSchema>;

/** Each falsifier and must-not-break is a check's name or a command. */
export type Spec = Omit<Given, "intent" | "schema_version"> & { intent: string };

const Texts = v.optional(v.array(v.string()), []);

export const SPEC_FIELDS = {
  intent: v.optional(redacted(v.string())),
  scope_path: Texts,
  falsifiers: Texts,
  must_not_break: Texts,
  predicted_outcome: v.optional(redacted(v.string())),
  from_file: v.optional(v.string()),
  from_checks: switchedOff,
  auto: switchedOff,
};
export type SpecInput = v.InferOutput<v.ObjectSchema<typeof SPEC_FIELDS, undefined>>;

function checked(raw: object, source: string): Given {
  const { issues, output } = v.safeParse(SpecSchema, raw);
  if (issues) throw usageFailure(`${source}${describeIssues(issues)}.`);
  return output as Given;
}

function fromFile(file: string): Given {
  const text = readText(resolve(file));
  if (text === undefined) throw usageFailure(`${file} does not exist.`);
  try {
    const { issues, output } = v.safeParse(SpecSchema, parseToml({ path: file, text }));
    if (issues) throw new Error(problemIn({ path: file, text }, [], issues));
    return output as Given;
  } catch (error) {
    throw usageFailure((error as Error).message);
  }
}

function fromEnvironment(): Given {
  const read = (name: string): string | undefined =>
    variables()[`RUTTER_${name}`] || process.env[`CHIMERA_${name}`] || undefined;
  const json = (name: string): unknown => {
    try {
      return JSON.parse(read(name) ?? "[]");
    } catch {
      throw usageFailure(`RUTTER_${name} is not JSON. Give a list of commands, such as [["pytest", "-q"]].`);
    }
  };
  const raw = {
    intent: read("INTENT"),
    scope_path: read("SCOPE_PATH"),
    predicted_outcome: read("PREDICTED_OUTCOME"),
    falsifiers: json("FALSIFIERS_JSON"),
    must_not_break: json("MUST_NOT_BREAK_JSON"),
  };
  return checked(raw, "In the environment, ");
}

export function specOf(
  { from_file, from_checks, auto, ...flags }: SpecInput,
  workspace: Workspace,
  context: Context,
): Spec {
  const own = checked({ ...flags, scope_path: fromRoot(flags.scope_path, context) }, "");
  const layers = [own, ...(auto ? [fromEnvironment()] : []), ...(from_file ? [fromFile(from_file)] : [])];
  const list = (key: "scope_path" | "falsifiers" | "must_not_break"): string[] => [
    ...new Set(layers.find((layer) => layer[key].length > 0)?.[key]),
  ];
  const text = (key: "intent" | "predicted_outcome"): string | undefined =>
    layers.flatMap((layer) => layer[key] ?? [])[0];
  const names = from_checks ? workspace.checks().map(({ name }) => name) : [];
  const falsifiers = list("falsifiers").length > 0 ? list("falsifiers") : names;
  const mustNotBreak = [...new Set([...list("must_not_break"), ...names.filter((name) => !falsifiers.includes(name))])];
  const intent = text("intent");
  if (!intent) throw usageFailure("A claim needs its intent: what the change is to do.");
  if (list("scope_path").length === 0)
    throw usageFailure("A claim needs a scope path: the files or folders that it may change.");
  if (falsifiers.length === 0)
    throw usageFailure("A claim needs a falsifier: a check or command that fails until the change works.");
  refuseSecrets({ command: [...falsifiers, ...mustNotBreak] });
  const scope = fromRoot(list("scope_path"), { ...context, surface: "mcp" });
  return {
    intent,
    scope_path: scope,
    predicted_outcome: text("predicted_outcome"),
    falsifiers,
    must_not_break: mustNotBreak,
  };
}

export function warningsOn({ falsifiers, must_not_break, scope_path }: Spec, workspace: Workspace): string[] {
  const idle = falsifiers.filter((text) => {
    const { reading, settings } = workspace.resolve(text);
    return !settings.schema && (checksNothing(reading) || reading.hidesFailure);
  });
  const unknown = [...falsifiers, ...must_not_break].filter(
    (text) => /^[\w:-]+$/.test(text) && !workspace.checks().some(({ name }) => name === text) && !Bun.which(text),
  );
  return [
    ...unknown.map((word) => `\`${word}\` is neither a check nor a program. \`rutter check status\` names the checks.`),
    ...idle.map((command) => `The falsifier \`${command}\` cannot fail.`),
    must_not_break.length === 0 && "Nothing is named that must not break.",
    scope_path.some((path) => path === "." || path === "**") &&
      "The scope is the whole project, so no drift can be seen.",
  ].filter((warning) => warning !== false);
}
