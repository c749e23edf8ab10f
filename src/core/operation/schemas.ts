import * as v from "valibot";
import { redact } from "../secrets/redaction.ts";

export function someText(limit: number): v.GenericSchema<string> {
  return v.pipe(
    v.string(),
    v.maxLength(limit, `must be at most ${limit.toLocaleString("en")} characters`),
    v.regex(/\S/, "must not be blank"),
    v.transform((value) => value.toWellFormed()),
  );
}

export const oneLine = (limit: number): v.GenericSchema<string> =>
  v.pipe(
    someText(limit),
    v.transform((value) => value.trim().replace(/\s*[\n\r\t\v\f\u2028\u2029]\s*/g, " ")),
  );

/** For prose, which is still of use with a secret taken out. */
export const redacted = (text: v.GenericSchema<string>): v.GenericSchema<string> => v.pipe(text, v.transform(redact));

export const QuerySchema = someText(1_000_000);

export const switchedOff = v.optional(v.boolean(), false);
