import { lstatSync } from "node:fs";
import { signatureOf } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { MASK } from "../../core/secrets/redaction.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { addExcerpts } from "./excerpts/excerpts.ts";
import type { Use } from "./excerpts/identifier.ts";
import { type OtherUses, otherUses } from "./excerpts/other-uses.ts";
import { formatOf } from "./formats/kinds.ts";
import type { CorpusState } from "./freshness.ts";
import type { Entry } from "./history/store.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import type { Ranked } from "./ranking/rank.ts";
import { readContent } from "./reading/content.ts";
import { sizeCap } from "./reading/survey.ts";
import { USES_SHOWN } from "./render.ts";
import { type SourceLink, sourceLink } from "./source-link.ts";

/** A file's second chunk must be this much better than another file's first to come before it. */
const REPEAT_DISCOUNT = 1.5;
/** An identifier gets this many lines of uses for each result that was asked for. */
const USES_A_RESULT = 2;

export interface Result {
  knowledge_base: string;
  /** From the corpus's root. */
  path: string;
  /** From the worktree's root, or absolute outside it. */
  file: string;
  start_line: number;
  end_line: number;
  page?: number;
  /** Of a notebook, from 1. */
  cell?: number;
  heading: string | null;
  snippet: string;
  /** For HTML and notebooks, what the snippet shows. */
  text?: string;
  /** The part that bears on the query, which the plain output prints. */
  excerpt?: string;
  /** In place of that, the lines that hold an identifier which it does not define. */
  uses?: Use[];
  truncated: boolean;
  redacted: boolean;
  score: number;
  /** The file has changed and could not be read again in time. */
  stale: boolean;
  source?: SourceLink;
  /** These five are only for the past, where `path` and `file` are a session's id or a commit's. */
  date?: string;
  branch?: string | null;
  agent?: string;
  role?: Entry["role"];
  /** A command that prints what surrounds it. */
  open?: string;
}

interface Cited {
  start_line: number;
  end_line: number;
  page: number | null;
  heading: string;
  truncated: number;
  is_markup: number;
  quote: string | null;
  body: string;
  digest: string;
  signature: string;
  source_path: string | null;
  source_blob: string | null;
}

type Readable = CorpusState & { root: string };

function freshnessOf({ root, definition }: Readable, path: string, cited: Cited): "fresh" | "changed" | "gone" {
  try {
    if (signatureOf(lstatSync(`${root}/${path}`)) === cited.signature) return "fresh";
  } catch {
    return "gone";
  }
  return readContent(root, path, sizeCap(definition, path))?.digest === cited.digest ? "fresh" : "changed";
}

const overlap = (a: Result, b: Pick<Cited, "start_line" | "end_line" | "page">): boolean =>
  (a.page ?? a.cell ?? null) === b.page && a.start_line <= b.end_line && b.start_line <= a.end_line;

/** The best hits, at most two of a file, each checked against its file. Call in the ranking's transaction. */
export function resultsOf(
  index: KnowledgeIndex,
  project: Project,
  corpora: Map<number, Readable>,
  ranked: Ranked[],
  limit: number,
  query: string,
): { results: Result[]; other_uses: OtherUses | undefined; sawChange: boolean } {
  const sql = `SELECT citation.*, body, digest, signature, source_path, source_blob FROM citation
    CROSS JOIN passage USING (id) CROSS JOIN document ON document.id = owner
    CROSS JOIN file ON view = ? AND path = ? WHERE citation.id = ?`;
  function fileOf(view: number, path: string): string {
    const whole = `${corpora.get(view)?.root}/${path}`;
    return isWithin(whole, project.root) ? whole.slice(project.root.length + 1) : whole;
  }
  const ordered = [...Map.groupBy(ranked, ({ view, path }) => fileOf(view, path)).values()]
    .flatMap((hits) => hits.map((hit, at) => ({ hit, score: hit.score - (at > 0 ? REPEAT_DISCOUNT : 0) })))
    .sort((a, b) => b.score - a.score);
  const results: Result[] = [];
  const hits: Ranked[] = [];
  let sawChange = false;

  for (const { hit, score } of ordered) {
    if (results.length === limit) break;
    const { path, view, id } = hit;
    const corpus = corpora.get(view) as Readable;
    const file = fileOf(view, path);
    const siblings = results.filter((result) => result.file === file);
    const cited = index.db.query(sql).get(view, path, id) as Cited;
    if (siblings.length > 1 || siblings.some((sibling) => overlap(sibling, cited))) continue;
    const freshness = freshnessOf(corpus, path, cited);
    sawChange ||= freshness !== "fresh";
    if (freshness === "gone") continue;
    const snippet = cited.quote ?? cited.body;
    results.push({
      knowledge_base: corpus.name,
      path,
      file,
      start_line: cited.start_line,
      end_line: cited.end_line,
      ...(cited.page && { [formatOf(path) === "notebook" ? "cell" : "page"]: cited.page }),
      heading: cited.heading || null,
      snippet,
      ...(cited.is_markup && { text: cited.body }),
      truncated: cited.truncated > 0,
      redacted: snippet.includes(MASK.repeat(3)),
      score: Number(score.toFixed(2)),
      stale: freshness === "changed",
      ...(cited.source_path && { source: sourceLink(project.root, cited.source_path, cited.source_blob) }),
    });
    hits.push(hit);
  }
  const identifier = addExcerpts(query, results, hits);
  // These lines are not checked against their files, so they come only from what has just been read.
  const current = [...corpora].flatMap(([view, { remaining }]) => (remaining === 0 ? view : []));
  const room = USES_A_RESULT * limit - results.flatMap(({ uses = [] }) => uses.slice(0, USES_SHOWN)).length;
  return { results, other_uses: identifier && otherUses(index, identifier, current, fileOf, results, room), sawChange };
}
