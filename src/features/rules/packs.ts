// Turns a pack, with the parameters and overrides that bind it, into entries such as a config could hold itself.

import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { choice, tableOf } from "../../core/base/issues.ts";
import type { Level } from "../../core/decision/decision.ts";
import { LEVELS } from "../../core/decision/decision.ts";
import { parseToml, placeOf, problemIn, type Table, type TomlFile } from "../../core/project/toml.ts";
import { loadSettings } from "../guard/index.ts";

import {
  type Binding,
  BreadcrumbSchema,
  type BreadcrumbSettings,
  GuardrailSchema,
  type GuardrailSettings,
  RuleName,
} from "./format.ts";
import { literally } from "./matching.ts";

const Entries = v.optional(
  v.record(RuleName, v.looseObject({ when: v.optional(v.string()), each: v.optional(v.string()) })),
  {},
);

const PackSchema = tableOf({
  summary: v.optional(v.string(), ""),
  params: v.optional(v.record(v.string(), v.unknown()), {}),
  required: v.optional(v.array(v.string()), []),
  guard: v.optional(v.record(v.picklist(loadSettings().BUILT_IN_RULES, "is no built-in rule"), choice(LEVELS)), {}),
  guardrails: Entries,
  breadcrumbs: Entries,
});

export type Pack = v.InferOutput<typeof PackSchema>;

export interface Declared<Settings> {
  name: string;
  settings: Settings;
  /** Without its override, which its examples know nothing of. */
  original: Settings;
  /** Why it was overridden. */
  reason?: string;
  file: TomlFile;
  keys: string[];
  isProject: boolean;
}

export interface Expansion {
  guardrails: Declared<GuardrailSettings>[];
  breadcrumbs: Declared<BreadcrumbSettings>[];
  /** Built-in rules that it switches on. */
  levels: Record<string, Level>;
}

export interface Bound {
  key: string;
  value: Binding;
  file: TomlFile;
  isProject: boolean;
}

const broken = (message: string): Failure => new Failure("bad_config", message);

function checked<Output>(
  schema: v.GenericSchema<unknown, Output>,
  input: unknown,
  file: TomlFile,
  keys: string[],
): Output {
  const { issues, output } = v.safeParse(schema, input, { abortPipeEarly: true });
  if (issues) throw broken(problemIn(file, keys, issues));
  return output as Output;
}

export const readPack = (file: TomlFile): Pack => checked(PackSchema, parseToml(file), file, []);

const PLACEHOLDER = /\{\{(\w+)(\.0|\|)?\}\}/g;

/** One command of those that a pattern stands for, to serve as an example. */
const firstOf = ([first = ""]: string[]): string => first.replace(/ !\S+|\|\S+/g, "");

/** A text that is one placeholder becomes its value, and in a list its items. */
function filled(value: unknown, params: Table): unknown {
  if (Array.isArray(value))
    return value.flatMap((item) => (Array.isArray(item) ? [filled(item, params)] : filled(item, params)));
  if (typeof value === "object" && value !== null)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [filled(key, params), filled(item, params)]));
  if (typeof value !== "string") return value;
  const whole = value.slice(2, -2);
  if (value === `{{${whole}}}` && Object.hasOwn(params, whole)) return params[whole];
  return value.replace(PLACEHOLDER, (all, name, form) => {
    if (!Object.hasOwn(params, name)) return all;
    const items = [params[name]].flat().map(String);
    return form === ".0" ? firstOf(items) : form === "|" ? items.map(literally).join("|") : items.join(", ");
  });
}

const shapeOf = (value: unknown): string =>
  Array.isArray(value)
    ? "a list"
    : ({ string: "text", boolean: "true or false", number: "a number" }[typeof value as string] ?? "a table");

function paramsOf(pack: Pack, { key, value: { overrides: _, ...given }, file }: Bound): Table {
  const refuse = (param: string, why: string): Failure =>
    broken(`${placeOf(file, ["packs", key, param])}: packs.${key}.${param} ${why}.`);
  const known = [...new Set([...Object.keys(pack.params), ...pack.required])];
  const params = { ...pack.params };
  for (const [name, value] of Object.entries(given)) {
    if (!known.includes(name)) throw refuse(name, `is not known (the keys are ${[...known, "overrides"].join(", ")})`);
    const usual = pack.params[name] ?? value;
    params[name] = Array.isArray(usual) && typeof value === "string" ? [value] : value;
    if (shapeOf(params[name]) !== shapeOf(usual)) throw refuse(name, `must be ${shapeOf(usual)}`);
  }
  const missing = pack.required.find((name) => !Object.hasOwn(given, name));
  if (missing) throw refuse(missing, "is required");
  return params;
}

const isSet = (value: unknown): boolean => Boolean(typeof value === "object" ? Object.keys(value ?? {}).length : value);

export function expand(file: TomlFile, bound: Bound): Expansion {
  const pack = readPack(file);
  const params = paramsOf(pack, bound);
  const { overrides } = bound.value;
  const names = [...Object.keys(pack.guardrails), ...Object.keys(pack.breadcrumbs), ...Object.keys(pack.guard)];
  const stray = Object.keys(overrides).find((name) => !names.includes(name));
  if (stray) {
    const place = placeOf(bound.file, ["packs", bound.key, "overrides", stray]);
    throw broken(`${place}: the pack ${bound.key} has no entry ${stray}. Its entries are ${names.join(", ")}.`);
  }

  function entriesOf<Settings>(
    group: "guardrails" | "breadcrumbs",
    schema: v.GenericSchema<unknown, Settings>,
  ): Declared<Settings>[] {
    return Object.entries(pack[group]).flatMap(([entry, { when, each, ...fields }]) => {
      const keys = [group, entry];
      const unknown = [when, each].find((name) => name !== undefined && !Object.hasOwn(params, name));
      if (unknown)
        throw broken(`${placeOf(file, keys)}: ${unknown} is no parameter of this pack. Add it under [params].`);
      if (when && !isSet(params[when])) return [];
      const { reason, ...changes } = overrides[entry] ?? {};
      const copies = each ? Object.entries(Object(params[each])).map(([key, value]) => ({ key, value })) : [undefined];
      return copies.map((copy) => {
        const input = filled(fields, { ...params, ...copy }) as Table;
        const original = checked(schema, input, file, keys);
        const overridden = { ...input, ...(changes && "text" in changes && { file: undefined }), ...changes };
        const settings = checked(schema, overridden, bound.file, ["packs", bound.key, "overrides", entry]);
        const name = `${bound.key}.${entry}${copy ? `.${copy.key.replace(/[^\w-]+/g, "-")}` : ""}`;
        return { name, settings, original, reason, file, keys, isProject: bound.isProject };
      });
    });
  }

  const levels = Object.entries(pack.guard).flatMap(([rule, level]) =>
    overrides[rule]?.disabled ? [] : [[rule, overrides[rule]?.level ?? level]],
  );
  return {
    guardrails: entriesOf("guardrails", GuardrailSchema),
    breadcrumbs: entriesOf("breadcrumbs", BreadcrumbSchema),
    levels: Object.fromEntries(levels),
  };
}
