import { inputSchemaOf } from "../../core/operation/fields.ts";
import type { Operation } from "../../core/operation/operation.ts";

/** One field of an operation's input, as the command line sees it. */
export interface Flag {
  field: string;
  name: string;
  type: "boolean" | "number" | "list" | "text";
  required: boolean;
  positional: boolean;
  choices: string[] | undefined;
  fallback: unknown;
  help: string;
}

const TYPES: Record<string, Flag["type"]> = { boolean: "boolean", integer: "number", number: "number", array: "list" };

export function flagsOf(operation: Operation): Flag[] {
  const { properties, required = [] } = inputSchemaOf(operation);
  const { positionals = [], flags = {}, help = {}, stdin } = operation.cli ?? {};
  return Object.entries(properties).map(([field, schema]) => ({
    field,
    name: flags[field] ?? field.replaceAll("_", "-"),
    type: TYPES[String(schema.type)] ?? "text",
    required: required.includes(field),
    positional: positionals.includes(field),
    choices: schema.enum?.map(String),
    fallback: schema.default,
    help: [help[field], field === stdin && "- reads standard input"].filter(Boolean).join("; "),
  }));
}
