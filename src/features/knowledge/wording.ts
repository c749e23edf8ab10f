// How a chunk's text, and a query's, is put to the text index and to the model.

/** Markdown may write `max\_size` for `max_size`. */
export const unescaped = (text: string): string => text.replace(/\\(?=[^\w\s]|_)/g, "");

/** Stands in the index only where the name is defined, or is the file's, so that its definition is found among any number of uses. */
export const definitionTerm = (name: string): string => `__${name.toLowerCase().replace(/[^a-z\d]/g, "")}`;

/** A file's own terms also say which words are in its outline (its definitions' names or its headings), and in its path. */
export const outlineTerm = (term: string): string => `#${term}`;
export const pathTerm = (term: string): string => `/${term}`;

/** Prose without what the model makes nothing of and would spend its time on: markup, addresses, hashes and times. */
function plainProse(text: string): string {
  return unescaped(text)
    .replace(/<\/?(?:a|img|span|div|br|p)\b[^<>]{0,300}>|(?<=\])\([^()\s]{0,500}\)/g, "")
    .replace(/\bhttps?:\/\/\S+|\b(?=[a-f]{0,8}\d)[\da-f]{8,}\b|\d[\d:.,/T-]{9,}/g, " ")
    .replace(/[^\p{L}\p{N}\p{M}\s.,?!:'%-]+|[.,:-]{2,}/gu, " ")
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}

/** The model reads code better as it is written. */
export function forModel(title: string, body: string, isCode: boolean): [title: string, body: string] {
  if (isCode) return [title, body];
  const [heading, prose] = [plainProse(title), plainProse(body)];
  return [prose.startsWith(heading) ? "" : `${heading}.`, prose];
}
