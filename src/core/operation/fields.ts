import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { Operation } from "./operation.ts";

export interface InputSchema {
  type: "object";
  properties: Record<string, JsonSchema>;
  required?: string[];
}

export function inputSchemaOf(operation: Operation): InputSchema {
  const { properties = {}, required = [] } = toJsonSchema(operation.input, {
    typeMode: "input",
    errorMode: "ignore",
  });
  return {
    type: "object",
    properties: properties as InputSchema["properties"],
    ...(required.length > 0 && { required }),
  };
}
