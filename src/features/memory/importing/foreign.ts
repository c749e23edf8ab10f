import { startOf } from "../../../core/base/words.ts";
import { redact } from "../../../core/secrets/redaction.ts";
import { GIST_WORD_LIMIT, type Version } from "../record.ts";
import { checkedLine, type ImportedLine } from "./format.ts";

/** What another tool kept. */
export interface Foreign {
  records: { place: string; fields: Record<string, unknown> }[];
  /** What the source can change in a later import, in groups that change together. All else is for Rutter's own user to decide. */
  owns: (keyof Version)[][];
  corpora: ({ name: string; definition: { path: string }; root: string } | { name: string; problem: string })[];
  skipped: string[];
}

const fittedGist = (text: string): string =>
  startOf(text.trim().split(/\s+/).slice(0, GIST_WORD_LIMIT).join(" "), 1024);

/** Other tools take credentials in, and their files are not ours to correct, so these are redacted, not refused. */
export function linesOf({ records, owns }: Pick<Foreign, "records" | "owns">): {
  lines: ImportedLine[];
  redacted: string[];
} {
  const redacted: string[] = [];
  const lines = records.map(({ place, fields }) => {
    const [gist, content] = [redact(String(fields.gist)), redact(String(fields.content))];
    if (gist !== fields.gist || content !== fields.content) redacted.push(place.slice(0, -2));
    return { ...checkedLine({ ...fields, gist: fittedGist(gist), content }, place), owns };
  });
  return { lines, redacted };
}
