import type { Embedding } from "./embedder.ts";
import { rarity } from "./text-query.ts";
import { matchToken } from "./token-match.ts";
import type { StoredVector, VectorIndex } from "./vector-index.ts";
import { cosine, dot, pooled, signBits } from "./vector-math.ts";

/** Evidence from the model. A long query counts by its best span, since most of it is about other things. */
export interface ModelSignals {
  /** How well each of the query's words finds its like in the passage, rare words counting most. */
  tokenMatch: number;
  titleCosine: number;
  passageCosine: number;
  crowding: number;
  /** How much the query says. A word or two match something by chance. */
  queryMass: number;
  querySpans: number;
  routineness: number;
  /** The match and the mass again, discounting the words that are common in any project. */
  specificMatch: number;
  specificMass: number;
  /** Of two queries that say as much, the wordier is more often just talk. */
  queryWords: number;
}

interface Word {
  unit: Float32Array;
  signs: Int32Array;
  weight: number;
  specificWeight: number;
}

type Weighting = "weight" | "specificWeight";

const WORDS_PER_SPAN = 20;
const TOKENS_PER_SPAN = 32;

/** Ranges of `width` over `length` items, each starting a quarter of that after the last. */
function spans(length: number, width: number): [start: number, end: number][] {
  const step = width / 4;
  const count = Math.max(1, Math.ceil((length - width) / step) + 1);
  return Array.from({ length: count }, (_, at) => [at * step, Math.min(length, at * step + width)]);
}

export class VectorQuery {
  readonly whole: Float32Array;
  private readonly spanVectors: Float32Array[];
  private readonly words: Word[];
  private readonly wordSpans: [number, number][];

  constructor(
    { whole, tokens }: Embedding,
    private readonly routineness: number,
    private readonly index: VectorIndex,
  ) {
    const vectors = tokens.map((token) => token.vector);
    this.whole = whole;
    this.spanVectors = spans(tokens.length, TOKENS_PER_SPAN).map((span) =>
      pooled(vectors.slice(...span), whole.length),
    );
    this.words = tokens
      .filter((token) => token.meaningful)
      .map(({ id, vector, pieces, everyday, specificity }) => {
        const unit = pooled([vector], whole.length);
        const rare = rarity(index.tokenFrequency(id), index.size, everyday) ** 1.5;
        // A token that only echoes the whole query adds little to the cosines, and a word counts less by the piece.
        const distinct = Math.exp(0.4 - 0.8 * dot(unit, whole)) / Math.sqrt(pieces);
        return {
          unit,
          signs: signBits(vector),
          weight: rare * distinct,
          specificWeight: rare * distinct * specificity,
        };
      });
    this.wordSpans = spans(this.words.length, WORDS_PER_SPAN);
  }

  get isEmpty(): boolean {
    return this.words.length === 0;
  }

  /** The cosine of the query's closest span: cheap enough for every candidate. */
  closeness(stored: Int8Array): number {
    return Math.max(...this.spanVectors.map((span) => cosine(span, stored)));
  }

  signals(owner: number, stored: StoredVector): ModelSignals {
    const packed = this.index.tokens(stored);
    const matches = this.words.map(({ unit, signs }) => matchToken(unit, signs, packed));
    return {
      tokenMatch: this.bestSpan(matches, "weight"),
      titleCosine: this.closeness(stored.title),
      passageCosine: this.closeness(stored.whole),
      crowding: this.index.crowding(owner, stored),
      queryMass: this.mass("weight"),
      routineness: this.routineness,
      querySpans: Math.log(this.wordSpans.length),
      specificMatch: this.bestSpan(matches, "specificWeight"),
      specificMass: this.mass("specificWeight"),
      queryWords: Math.log(this.words.length),
    };
  }

  private mass(by: Weighting): number {
    const total = this.words.reduce((sum, word) => sum + word[by], 0);
    return Math.log1p(Math.min(total, 10));
  }

  private bestSpan(matches: number[], by: Weighting): number {
    let best = 0;
    for (const [start, end] of this.wordSpans) {
      let sum = 0;
      // Starts at one, as if each span held a word that matched nothing, so that few words earn less.
      let weights = 1;
      for (let at = start; at < end; at++) {
        const weight = this.words[at]?.[by] ?? 0;
        sum += weight * (matches[at] ?? 0);
        weights += weight;
      }
      best = Math.max(best, sum / weights);
    }
    return best;
  }
}
