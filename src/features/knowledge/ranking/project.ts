// Ranking in a software project, where the answer is a file, and its name, size and role say much of whether it is the one.
import { specificity } from "../../../core/retrieval/common-words.ts";
import { isIdentifier, termsOf } from "../../../core/retrieval/terms.ts";
import { saturated, type TextQuery } from "../../../core/retrieval/text-query.ts";
import { asInt8, cosine } from "../../../core/retrieval/vector-math.ts";
import { scalar } from "../../../core/store/database.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Role } from "../roles.ts";
import { counterOf } from "../term-counts.ts";
import { outlineTerm } from "../wording.ts";
import type { Candidate } from "./candidates.ts";
import { comparedSignals } from "./comparisons.ts";
import type { Intent } from "./intent.ts";
import { pathSignals } from "./path-signals.ts";
import { TYPICAL_CHUNK_TERMS } from "./signals.ts";
import { bestChunksOf, likelySources } from "./source-files.ts";
import type { Wanted } from "./wanted.ts";

/** Each is a difference in log odds. */
const WEIGHTS = {
  chunkWords: 7,
  secondChunkWords: 1.8,
  fileWords: 0.8,
  outlineWords: 1.3,
  headingWords: 3.5,
  nameWords: 3.5,
  namedWhole: 0.7,
  folderWords: 4,
  inScope: 2.4,
  ownsTerm: 1.3,
  rareWords: 0.7,
  testWords: 1.2,
  size: 2.3,
  codeCosine: 3,
  proseCosine: 2.5,
  source: 0,
  test: -4,
  example: -2,
  copy: -3,
  changelog: -5.5,
  prose: -3.8,
  data: -4.5,
  askedFor: 2,
  asUser: 8.5,
};

type ProjectSignals = Partial<typeof WEIGHTS>;

const FILES_READ = 16;
/** The verb of "fix the parser" says what is to be done, more than where. */
const VERB_WEIGHT = 0.5;

interface File {
  isModule: boolean;
  /** Of its first chunk, or a module's summary. */
  cosine: number | undefined;
  signals: ProjectSignals;
}

type Row = [
  id: number,
  view: number,
  path: string,
  Role,
  isModule: number,
  length: number,
  counts: Uint8Array,
  Uint8Array | null,
];

const weighed = (signals: ProjectSignals): number =>
  Object.entries(signals).reduce((sum, [name, value]) => sum + value * WEIGHTS[name as keyof ProjectSignals], 0);

/** Shares of 1. Rarity counts for less than in BM25, since what a file is about is often common in its project. */
function termWeights(words: TextQuery, { verb = "" }: Intent): Map<string, number> {
  const [verbTerm] = termsOf(verb);
  const weights = [...words.rarities].map(([term, rarity]): [string, number] => {
    const kind = (isIdentifier(term) ? 0.5 : 1) * (words.frequencies.has(term) ? 1 : 0.5);
    return [term, kind * (term === verbTerm ? VERB_WEIGHT : 1) * Math.sqrt(rarity) * specificity(term) ** 0.25];
  });
  const mass = weights.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  return new Map(weights.map(([term, weight]) => [term, weight / mass]));
}

export class ProjectSearch {
  private readonly weights: Map<string, number>;
  private readonly files = new Map<number, File>();

  constructor(
    private readonly index: KnowledgeIndex,
    /** The typical length of a file, by view. */
    private readonly views: Map<number, number>,
    private readonly query: { words: TextQuery; wanted: Wanted; vector: Float32Array | undefined },
  ) {
    this.weights = termWeights(query.words, query.wanted.intent);
  }

  /** The best chunks of the likeliest files, among these and the source files that hold most of the query. */
  furtherChunks(documents: number[]): number[] {
    const { index, weights, query } = this;
    this.load([...documents, ...likelySources(index, [...this.views.keys()], query.words, weights)]);
    const likeliest = [...this.files]
      .map(([id, { signals, cosine = 0 }]) => ({
        id,
        // The chunks are not read yet, and the whole file's words stand in for theirs.
        score: weighed({ ...signals, chunkWords: Math.sqrt(signals.fileWords ?? 0) / 2, codeCosine: cosine / 2 }),
      }))
      .sort((a, b) => b.score - a.score)
      .slice(0, FILES_READ);
    return bestChunksOf(
      index,
      likeliest.map(({ id }) => id),
      weights,
    );
  }

  /** By the chunk's id. Call after `furtherChunks`. */
  scores(candidates: Candidate[]): Map<number, number> {
    const matches = new Map(candidates.map((candidate) => [candidate.id, this.chunkWords(candidate)]));
    const cosineOf = (candidate: Candidate): number | undefined => {
      const file = this.files.get(candidate.owner);
      return file?.isModule ? file.cosine : candidate.cosine;
    };
    const isProse = ({ role }: Candidate): boolean => role === "prose" || role === "changelog";
    // Against the others of its kind, so that a file with no vector yet neither gains nor loses.
    const meanCosine = (own: Candidate[]): number => {
      const known = own.flatMap((candidate) => cosineOf(candidate) ?? []);
      return known.reduce((sum, value) => sum + value, 0) / known.length;
    };
    const means = {
      proseCosine: meanCosine(candidates.filter(isProse)),
      codeCosine: meanCosine(candidates.filter((one) => !isProse(one))),
    };
    const scores = new Map<number, number>();
    for (const [owner, own] of Map.groupBy(candidates, ({ owner }) => owner)) {
      const [, secondChunkWords = 0] = own.map(({ id }) => matches.get(id) ?? 0).sort((a, b) => b - a);
      for (const candidate of own) {
        const kind = isProse(candidate) ? "proseCosine" : "codeCosine";
        const closeness = cosineOf(candidate);
        const signals = {
          ...this.files.get(owner)?.signals,
          chunkWords: Math.sqrt(matches.get(candidate.id) ?? 0),
          secondChunkWords,
          headingWords: isProse(candidate) ? this.headingWords(candidate) : 0,
          [kind]: closeness === undefined ? 0 : closeness - means[kind],
        };
        scores.set(candidate.id, weighed(signals));
      }
    }
    return scores;
  }

  private worth(counts: Iterable<[string, number]>, relativeLength: number, k1: number, b: number): number {
    let total = 0;
    for (const [term, count] of counts)
      total += (this.weights.get(term) ?? 0) * saturated(count, relativeLength, k1, b);
    return total;
  }

  private chunkWords(candidate: Candidate): number {
    return this.worth(
      this.query.words.tally(candidate, 1).counts,
      candidate.terms.length / TYPICAL_CHUNK_TERMS,
      0.8,
      0.75,
    );
  }

  /** The query's share in the section's heading, times the heading's share in the query. */
  private headingWords({ id }: Candidate): number {
    const headings = scalar<string>(this.index.db, "SELECT heading FROM citation WHERE id = ?", id) ?? "";
    const terms = [...new Set(termsOf(headings.split(" > ").at(-1) ?? ""))];
    const shared = terms.flatMap((term) => this.weights.get(term) ?? []);
    return (shared.reduce((sum, weight) => sum + weight, 0) * shared.length) / (terms.length || 1);
  }

  private roleSignals(role: Role): ProjectSignals {
    const { roles, leansToProse } = this.query.wanted.intent;
    if (roles.includes(role)) return { askedFor: 1 };
    return { [role]: 1, asUser: role === "prose" ? leansToProse : 0 };
  }

  private load(documents: number[]): void {
    const sql = `SELECT document.id, view, file.path, role, summary IS NOT NULL, length, counts, (SELECT bytes FROM vector
        WHERE digest = (SELECT digest FROM chunk WHERE chunk.document = document.id ORDER BY id LIMIT 1))
      FROM json_each(?) AS asked CROSS JOIN document ON document.id = asked.value
      CROSS JOIN document_terms ON document_terms.id = asked.value CROSS JOIN file ON file.document = asked.value
      WHERE +view IN (${[...this.views.keys()].join()})`;
    const rows = this.index.db.query(sql).values(JSON.stringify([...new Set(documents)])) as Row[];
    const terms = [...this.weights.keys()];
    const [inText, inOutline] = [counterOf(terms), counterOf(terms.map(outlineTerm))];
    const paired = (counts: number[]): [string, number][] => terms.map((term, at) => [term, counts[at] ?? 0]);
    const signalsOfPath = pathSignals(this.weights, this.query.wanted.intent.scope);
    const { vector } = this.query;
    const files = rows.map(([id, view, path, role, isModule, length, packed, opening]) => {
      const [counts, relativeLength] = [inText(packed), length / (this.views.get(view) ?? 1)];
      const fileWords = this.worth(paired(counts), relativeLength, 2, 0.9);
      return { id, path, role, isModule, length, relativeLength, packed, opening, counts, fileWords };
    });
    const compared = comparedSignals(files, [...this.weights.values()]);
    for (const file of files) {
      const { id, path, role, isModule, length, relativeLength, packed, opening, fileWords } = file;
      this.files.set(id, {
        isModule: isModule > 0,
        cosine: vector && opening ? cosine(vector, asInt8(opening)) : undefined,
        signals: {
          ...signalsOfPath(path),
          ...this.roleSignals(role),
          ...compared(file),
          fileWords,
          outlineWords: Math.sqrt(this.worth(paired(inOutline(packed)), relativeLength, 1.2, 0.4)),
          size: Math.log1p(length) / 4,
        },
      });
    }
  }
}
