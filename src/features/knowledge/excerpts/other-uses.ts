import { termsOf } from "../../../core/retrieval/terms.ts";
import { isTest } from "../formats/kinds.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Result } from "../results.ts";
import type { Identifier, Use } from "./identifier.ts";

const PASSAGES_READ = 60;

export interface OtherUses {
  uses: (Use & { file: string })[];
  /** How many more there are. */
  left_out: number;
  /** False where not all were counted. */
  is_complete: boolean;
}

/** The lines outside the results that hold the name: those of source first, then of tests and documents. */
export function otherUses(
  { db }: KnowledgeIndex,
  identifier: Identifier,
  views: number[],
  fileOf: (view: number, path: string) => string,
  results: Result[],
  limit: number,
): OtherUses | undefined {
  // An ordinary word's term stands for all its forms, in every comment.
  const [term] = identifier.isDistinctive ? termsOf(identifier.name.replaceAll("$", "")) : [];
  if (!term) return undefined;
  const sql = `SELECT view, path, start_line, is_code, body FROM passage_text
    CROSS JOIN passage ON passage.id = passage_text.rowid CROSS JOIN chunk ON chunk.id = passage.id
    CROSS JOIN citation ON citation.id = passage.id CROSS JOIN file ON file.document = chunk.document
    WHERE passage_text MATCH ? AND +view IN (${views.join()}) AND NOT is_markup AND page IS NULL LIMIT ?`;
  const rows = db.query(sql).values(`body_terms: "${term}"`, PASSAGES_READ) as [
    number,
    string,
    number,
    number,
    string,
  ][];
  const order = ([, path, , isCode]: (typeof rows)[number]): number => (isCode ? Number(isTest(path)) : 2);
  const found = rows
    .sort((a, b) => order(a) - order(b))
    .flatMap(([view, path, firstLine, , body]) =>
      identifier.usesIn(body.split("\n"), firstLine).map((use) => ({ file: fileOf(view, path), ...use })),
    )
    .filter(
      ({ file, line }) => !results.some((one) => one.file === file && one.start_line <= line && line <= one.end_line),
    );
  const all = [...new Map(found.map((use) => [`${use.file}:${use.line}`, use])).values()];
  const uses = all.slice(0, Math.max(0, limit));
  return { uses, left_out: all.length - uses.length, is_complete: rows.length < PASSAGES_READ };
}
