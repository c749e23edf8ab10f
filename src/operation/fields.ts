import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { Operation } from "./operation.ts";

export interface InputSchema {
  type: "object";
  properties: Record<string, JsonSchema>;
  required?: string[];
}

/** An operation's input as JSON Schema, without the checks on text, which would only cost an agent tokens. */
export function inputSchemaOf(operation: Operation): InputSchema {
  const { properties = {}, required = [] } = toJsonSchema(operation.input, {
    typeMode: "input",
    errorMode: "ignore",
    overrideSchema: ({ jsonSchema: { pattern: _pattern, maxLength: _maxLength, maxItems: _maxItems, ...rest } }) =>
      rest,
  });
  return {
    type: "object",
    properties: properties as InputSchema["properties"],
    ...(required.length > 0 && { required }),
  };
}
