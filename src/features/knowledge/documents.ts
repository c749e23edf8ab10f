import { withStems } from "../../core/retrieval/stems.ts";
import { indexTermsOf } from "../../core/retrieval/terms.ts";
import type { PassageText } from "../../core/retrieval/text-index.ts";
import { nameOf } from "../../core/shell/paths.ts";
import { scalar } from "../../core/store/database.ts";
import type { Chunk, Parsed } from "./formats/chunk.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import { packCounts } from "./term-counts.ts";
import { definitionTerm, unescaped } from "./wording.ts";

/** A document with all worked out that can be before the write lock is taken. */
export interface Analysed extends Pick<Parsed, "source"> {
  chunks: (Chunk & { passage: PassageText })[];
  length: number;
  counts: Uint32Array;
}

/** What the model reads before a chunk. A path would make a moved file new to it, so only a telling name goes in. */
function titleOf(path: string, title: string | undefined, { headings, defines }: Chunk): string {
  const stem = /([^/]+?)(?:\.\w+)?$/.exec(path)?.[1] ?? "";
  const lead = title ?? (/^[\p{L}_ -]{3,}$/u.test(stem) ? stem : "");
  return [...new Set([lead, ...headings])].filter((part) => part && !defines.includes(part)).join(" > ");
}

export function analyse(path: string, { title, chunks, source }: Parsed): Analysed {
  const pathTerms = indexTermsOf(path.replace(/\.\w+$/, ""));
  const bodies = chunks.map(({ text }) => indexTermsOf(unescaped(text)));
  const terms = [pathTerms, ...bodies].join(" ").split(" ").filter(Boolean);
  return {
    source,
    length: terms.length,
    counts: packCounts(terms),
    chunks: chunks.map((chunk, at) => {
      const headingTerms = indexTermsOf([...new Set([title, ...chunk.headings])].join(" "));
      const titleTerms = [pathTerms, definitionTerm(nameOf(path)), headingTerms, ...chunk.defines.map(definitionTerm)]
        .filter(Boolean)
        .join(" ");
      const lead = titleOf(path, title, chunk);
      const bodyTerms = withStems(bodies[at] ?? "", lead, chunk.text);
      return { ...chunk, passage: { title: lead, body: chunk.text, titleTerms, bodyTerms } };
    }),
  };
}

export function documentWith(index: KnowledgeIndex, digest: string): number | undefined {
  return scalar<number>(index.db, "SELECT id FROM document WHERE digest = ?", digest);
}

/** Call inside a transaction. A chunk that the model has read before, in any file, has its vector at once. */
export function addDocument({ db, text }: KnowledgeIndex, digest: string, document: Analysed): number {
  const { chunks, length, counts, source } = document;
  const added = db
    .query("INSERT INTO document VALUES (NULL, ?, ?, ?, ?, ?)")
    .run(digest, chunks.length, length, source?.path ?? null, source?.blob ?? null);
  const owner = Number(added.lastInsertRowid);
  db.query("INSERT INTO document_terms VALUES (?, ?)").run(owner, counts);
  for (const chunk of chunks) {
    const { passage, isCode, start_line, end_line, page = null, truncated, isMarkup = false, quote } = chunk;
    const id = text.add(owner, passage);
    // Within the integers that a number holds exactly.
    const read = Number(BigInt(Bun.hash(`${isCode}\0${passage.title}\0${passage.body}`)) >> 11n);
    db.query("INSERT INTO chunk VALUES (?, ?, ?, ?, ?)").run(id, owner, read, isCode, chunk.defines.join(" "));
    const heading = chunk.headings.join(" > ");
    db.query("INSERT INTO citation VALUES (?, ?, ?, ?, ?, ?, ?, ?)").run(
      id,
      start_line,
      end_line,
      page,
      heading,
      truncated,
      isMarkup,
      quote === passage.body ? null : quote,
    );
    db.query("INSERT INTO waiting SELECT ? WHERE NOT EXISTS (SELECT 1 FROM vector WHERE digest = ?)").run(id, read);
  }
  return owner;
}

/** Call inside a transaction. Its vectors stay for a while, since an edit or a branch will want most of them again. */
export function dropIfUnused({ db, text }: KnowledgeIndex, document: number): void {
  if (scalar(db, "SELECT 1 FROM file WHERE document = ? LIMIT 1", document)) return;
  for (const sql of [
    "DELETE FROM waiting WHERE chunk IN (SELECT id FROM chunk WHERE document = ?)",
    "DELETE FROM citation WHERE id IN (SELECT id FROM chunk WHERE document = ?)",
    "DELETE FROM chunk WHERE document = ?",
    "DELETE FROM document_terms WHERE id = ?",
    "DELETE FROM document WHERE id = ?",
  ]) {
    db.query(sql).run(document);
  }
  text.remove(document);
}
