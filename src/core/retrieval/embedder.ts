import { dlopen } from "bun:ffi";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { stemmer } from "stemmer";
import { Failure, messageOf } from "../base/failure.ts";
import { specificity } from "./common-words.ts";
import type { ReadyModel } from "./model-files.ts";
import { EVERYDAY_STEMS, STOP_WORDS } from "./stop-words.ts";
import { headAndTail } from "./text-query.ts";
import { pooled } from "./vector-math.ts";

export interface Token {
  id: number;
  vector: Float32Array;
  /** How many tokens its word was cut into. */
  pieces: number;
  /** False for punctuation and stop words. */
  meaningful: boolean;
  everyday: boolean;
  /** Of its whole word. */
  specificity: number;
}

export interface Embedding {
  whole: Float32Array;
  tokens: Token[];
}

export interface Embedder {
  model: ReadyModel;
  query(text: string): Promise<Embedding>;
  passage(title: string, body: string): Promise<Embedding & { titleTokens: number }>;
}

type Piece = Omit<Token, "vector">;

/** Rounding differs among processors and turns a few small numbers over. A wrong kernel turns about half. */
const SIGNS_AGREEING = 0.88;

function hasSigns(vector: Float32Array, signs: string): boolean {
  const bits = BigInt(`0x${signs}`).toString(2).padStart(vector.length, "0");
  return (
    vector.filter((value, at) => bits[at] === (value > 0 ? "1" : "0") && !Number.isNaN(value)).length >=
    SIGNS_AGREEING * vector.length
  );
}

async function load(model: ReadyModel, threads: number): Promise<Embedder> {
  const { profile } = model;
  // The addon asks for this library by name, and finds it because it is already in the process.
  const { symbols } = dlopen(model.libraries.onnxRuntime, { setenv: { args: ["ptr", "ptr", "i32"], returns: "i32" } });
  // By default the library keeps a device id and sends usage events. It reads the C environment, not process.env.
  symbols.setenv(Buffer.from("ORT_DISABLE_TELEMETRY\0"), Buffer.from("1\0"), 1);
  const { InferenceSession, Tensor } = await import("onnxruntime-node");
  const session = await InferenceSession.create(join(model.dir, profile.files.weights.path), {
    intraOpNumThreads: threads,
    logSeverityLevel: 4,
    // A pattern is kept for each length of text, and spinning threads burn a core between texts.
    enableMemPattern: false,
    // KleidiAI's kernels for Arm's SME instructions, which Apple's M4 has, give wrong vectors.
    extra: { session: { intra_op: { allow_spinning: "0" } }, mlas: { disable_kleidiai: "1" } },
  });
  const tokenizer = new Tokenizer(
    await Bun.file(join(model.dir, profile.files.tokenizer.path)).json(),
    await Bun.file(join(model.dir, profile.files.tokenizerConfig.path)).json(),
  );
  const [opening = 0, closing = 0] = tokenizer.encode("").ids;

  function piecesOf(text: string): Piece[] {
    const readable = profile.unreadable ? text.replace(profile.unreadable, " ") : text;
    const { ids, tokens } = tokenizer.encode(readable, { add_special_tokens: false });
    const pieces: Piece[] = [];
    for (let start = 0, end = 1; start < ids.length; start = end++) {
      while (end < ids.length && profile.continuesWord.test(tokens[end] ?? "")) end++;
      const first = tokens[start] ?? "";
      const meaningful = /^[^[]?[\p{L}\p{N}]/u.test(first) && (end - start > 1 || !STOP_WORDS.has(first));
      const parts = tokens.slice(start, end).map((token) => token.replace(profile.continuesWord, ""));
      const stem = stemmer(parts.join(""));
      const everyday = parts.length === 1 && EVERYDAY_STEMS.has(stem);
      const word = { pieces: parts.length, meaningful, everyday, specificity: specificity(stem) };
      for (const id of ids.slice(start, end)) pieces.push({ id, ...word });
    }
    return pieces;
  }

  /** One text a call: padding a batch costs more than it saves, and changes a quantised model's output. */
  async function embed(prefix: string, text: Piece[]): Promise<Embedding> {
    const lead = [opening, ...(prefix ? piecesOf(prefix) : []).map((piece) => piece.id)];
    const kept = headAndTail(text, profile.maxTokens - lead.length - 1);
    const ids = BigInt64Array.from([...lead, ...kept.map((piece) => piece.id), closing], BigInt);
    const inputs: Record<string, BigInt64Array> = {
      input_ids: ids,
      attention_mask: new BigInt64Array(ids.length).fill(1n),
    };
    const feeds = session.inputNames.map((name) => [
      name,
      new Tensor("int64", inputs[name] ?? new BigInt64Array(ids.length), [1, ids.length]),
    ]);
    const states = Object.values(await session.run(Object.fromEntries(feeds)))[0]?.data;
    const { dimensions } = profile;
    if (!(states instanceof Float32Array) || states.length !== ids.length * dimensions) {
      throw new Error(`it does not give ${dimensions} numbers a token`);
    }
    const rows = Array.from(ids, (_, at) => states.subarray(at * dimensions, (at + 1) * dimensions));
    return {
      whole: pooled(profile.pooling === "mean" ? rows : rows.slice(0, 1), dimensions),
      tokens: kept.map((piece, at) => ({ ...piece, vector: rows[lead.length + at] as Float32Array })),
    };
  }

  const { whole } = await embed("", piecesOf(profile.known.text));
  // A person's own weights may differ on purpose.
  if (!model.isUsers && !hasSigns(whole, profile.known.signs))
    throw new Error("it gives wrong vectors on this processor");
  return {
    model,
    query: (text) => embed(profile.queryPrefix, piecesOf(text)),
    async passage(title, body) {
      const titlePieces = piecesOf(title);
      const embedding = await embed(profile.passagePrefix, [...titlePieces, ...piecesOf(body)]);
      return { ...embedding, titleTokens: titlePieces.length };
    },
  };
}

export async function loadEmbedder(model: ReadyModel, threads: number): Promise<Embedder> {
  try {
    return await load(model, threads);
  } catch (error) {
    throw new Failure(
      "model_unusable",
      `The model in ${model.dir} does not load as ${model.name}: ${messageOf(error)}`,
    );
  }
}
