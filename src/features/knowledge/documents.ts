import { withStems } from "../../core/retrieval/stems.ts";
import { indexTermsOf } from "../../core/retrieval/terms.ts";
import type { PassageText } from "../../core/retrieval/text-index.ts";
import { nameOf } from "../../core/shell/paths.ts";
import { scalar } from "../../core/store/database.ts";
import type { Chunk, Parsed } from "./formats/chunk.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import { type Role, roleOf } from "./roles.ts";
import { definedNames, summaryOf } from "./summary.ts";
import { countTerms, packCounts } from "./term-counts.ts";
import { queueChunks } from "./vectors.ts";
import { definitionTerm, outlineTerm, pathTerm, unescaped } from "./wording.ts";

/** A file of code with fewer definitions is read like a document. */
const MODULE_FROM = 3;
/** The start of a long table or fixture says what it is, and the rest is found by its words. */
const DATA_CHUNKS_EMBEDDED = 20;

/** A document with all worked out that can be before the write lock is taken. */
export interface Analysed extends Pick<Parsed, "source"> {
  chunks: (Chunk & { passage: PassageText; digest: number | null })[];
  role: Role;
  summary: string | null;
  length: number;
  counts: Uint32Array;
  /** For source, each of its terms once. */
  sourceTerms: string | undefined;
}

/** What the model reads before a chunk. A path would make a moved file new to it, so only a telling name goes in. */
function titleOf(path: string, title: string | undefined, { headings, defines }: Chunk): string {
  const stem = /([^/]+?)(?:\.\w+)?$/.exec(path)?.[1] ?? "";
  const lead = title ?? (/^[\p{L}_ -]{3,}$/u.test(stem) ? stem : "");
  return [...new Set([lead, ...headings])].filter((part) => part && !defines.includes(part)).join(" > ");
}

/** Within the integers that a number holds exactly. */
const digestOf = (text: string): number => Number(BigInt(Bun.hash(text)) >> 11n);

const termsIn = (texts: string[]): string[] => texts.join(" ").split(" ").filter(Boolean);

export function analyse(path: string, { title, chunks, source }: Parsed): Analysed {
  const pathTerms = indexTermsOf(path.replace(/\.\w+$/, ""));
  const bodies = chunks.map(({ text }) => indexTermsOf(unescaped(text)));
  const terms = termsIn([pathTerms, ...bodies]);
  const role = roleOf(path, chunks[0]?.isCode ?? false);
  const names = definedNames(chunks);
  const sections = new Set(chunks.map(({ headings }) => headings.at(-1) ?? ""));
  const outline = termsIn([indexTermsOf((names.length > 0 ? names : [...sections]).join(" "))]);
  const counts = countTerms([...terms, ...outline.map(outlineTerm), ...termsIn([pathTerms]).map(pathTerm)]);
  const summary = names.length >= MODULE_FROM && chunks.length >= MODULE_FROM ? summaryOf(path, chunks) : null;
  const embedded = summary ? 1 : role === "prose" || role === "changelog" ? Infinity : DATA_CHUNKS_EMBEDDED;
  return {
    source,
    role,
    summary,
    length: terms.length,
    counts: packCounts(counts),
    sourceTerms: role === "source" ? [...counts.keys()].join(" ") : undefined,
    chunks: chunks.map((chunk, at) => {
      const headingTerms = indexTermsOf([...new Set([title, ...chunk.headings])].join(" "));
      const titleTerms = [pathTerms, definitionTerm(nameOf(path)), headingTerms, ...chunk.defines.map(definitionTerm)]
        .filter(Boolean)
        .join(" ");
      const lead = titleOf(path, title, chunk);
      const bodyTerms = withStems(bodies[at] ?? "", lead, chunk.text);
      const digest = at < embedded ? digestOf(summary ?? `${chunk.isCode}\0${lead}\0${chunk.text}`) : null;
      return { ...chunk, digest, passage: { title: lead, body: chunk.text, titleTerms, bodyTerms } };
    }),
  };
}

export function documentWith(index: KnowledgeIndex, digest: string): number | undefined {
  return scalar<number>(index.db, "SELECT id FROM document WHERE digest = ?", digest);
}

/** Call inside a transaction. A chunk that the model has read before, in any file, has its vector at once. */
export function addDocument({ db, text }: KnowledgeIndex, digest: string, document: Analysed): number {
  const { chunks, length, role, summary, counts, sourceTerms, source } = document;
  const added = db
    .query("INSERT INTO document VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")
    .run(digest, chunks.length, length, role, summary, source?.path ?? null, source?.blob ?? null);
  const owner = Number(added.lastInsertRowid);
  db.query("INSERT INTO document_terms VALUES (?, ?)").run(owner, counts);
  if (sourceTerms) db.query("INSERT INTO source_text (rowid, terms) VALUES (?, ?)").run(owner, sourceTerms);
  for (const chunk of chunks) {
    const { passage, isCode, start_line, end_line, page = null, truncated, isMarkup = false, quote } = chunk;
    const id = text.add(owner, passage);
    db.query("INSERT INTO chunk VALUES (?, ?, ?, ?, ?)").run(id, owner, chunk.digest, isCode, chunk.defines.join(" "));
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
  }
  queueChunks(db, owner);
  return owner;
}

/** Call inside a transaction. Its vectors stay for a while, since an edit or a branch will want most of them again. */
export function dropIfUnused({ db, text }: KnowledgeIndex, document: number): void {
  if (scalar(db, "SELECT 1 FROM file WHERE document = ? LIMIT 1", document)) return;
  for (const sql of [
    "DELETE FROM waiting WHERE chunk IN (SELECT id FROM chunk WHERE document = ?)",
    "DELETE FROM citation WHERE id IN (SELECT id FROM chunk WHERE document = ?)",
    "DELETE FROM chunk WHERE document = ?",
    "DELETE FROM source_text WHERE rowid = (SELECT id FROM document WHERE id = ? AND role = 'source')",
    "DELETE FROM document_terms WHERE id = ?",
    "DELETE FROM document WHERE id = ?",
  ]) {
    db.query(sql).run(document);
  }
  text.remove(document);
}
