import { printable, startOf } from "../base/words.ts";

/** Defuses closing tags, and the hyphenated ones that frame injected text, ours and the harness's alike. */
export function inert(text: string): string {
  return printable(text).replace(/[<＜﹤](?=[\s\p{Cf}]{0,20}(?:\/|[a-z]+[-_][a-z]))/giu, "&lt;");
}

/** Wraps text for a model in a tag that nothing inside it can close. Defusing makes text longer, so the limit comes after it. */
export function frame(tag: string, text: string, limit = 8200): string {
  return `<rutter-${tag}>\n${startOf(inert(text), limit)}\n</rutter-${tag}>`;
}

/** In a fence that the text cannot close. */
export function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}\n${text}\n${fence}`;
}
