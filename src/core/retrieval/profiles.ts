import type { Calibration } from "./calibration.ts";

export interface ModelFile {
  path: string;
  sha256: string;
  bytes: number;
}

/** All that differs from one embedding model to another. `npm run bench -- fit` prints a calibration. */
export interface ModelProfile {
  repository: string;
  revision: string;
  files: { weights: ModelFile; tokenizer: ModelFile; tokenizerConfig: ModelFile };
  /** A text, and in hexadecimal a bit for each number of its vector: 1 where that is above zero. */
  known: { text: string; signs: string };
  /** A multiple of 32. */
  dimensions: number;
  maxTokens: number;
  pooling: "mean" | "first";
  queryPrefix: string;
  passagePrefix: string;
  /** Tells a token that continues a word from one that starts it. */
  continuesWord: RegExp;
  /** Text that the model cannot read, as a global pattern. It is left to the text index. */
  unreadable?: RegExp;
  /** Cosines: a passage is unrelated below the first, on the same subject from the second, and a repeat from the third. */
  unrelatedBelow: number;
  relatedFrom: number;
  duplicateFrom: number;
  calibration: Calibration;
}

export const DEFAULT_MODEL = "all-MiniLM-L6-v2";

export const PROFILES = {
  [DEFAULT_MODEL]: {
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    files: {
      weights: {
        path: "onnx/model_quantized.onnx",
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        bytes: 22_972_370,
      },
      tokenizer: {
        path: "tokenizer.json",
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        bytes: 711_661,
      },
      tokenizerConfig: {
        path: "tokenizer_config.json",
        sha256: "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
        bytes: 366,
      },
    },
    known: {
      text: "The tests hang when the database is down.",
      signs: "907131416c98dfd9c8731e349f2195ccb943d9d46c5ae5b8cac2881b1b66bc4f65cc4e55fff21144a97447739f29a6c8",
    },
    dimensions: 384,
    maxTokens: 256,
    pooling: "mean",
    queryPrefix: "",
    passagePrefix: "",
    continuesWord: /^##/,
    // Every script from Greek on, apart from Latin's later blocks, punctuation and symbols.
    unreadable: /[\u0370-\u1dff\u1f00-\u1fff\u2c80-\ud7ff\uf900-\ufdff\uff66-\uffdc\u{20000}-\u{323af}]+/gu,
    unrelatedBelow: 0.15,
    relatedFrom: 0.62,
    duplicateFrom: 0.7,
    calibration: {
      weights: {
        bias: -17.73,
        tokenMatch: 36.04,
        titleCosine: 5.51,
        passageCosine: 2.23,
        crowding: -13.99,
        identifiers: 1.31,
        wordPairs: 2.1,
        queryMass: 2.05,
        querySpans: -2.48,
        routineness: -2.87,
      },
      gate: {
        bias: -4.09,
        score: 0.45,
        specificMatch: 5.9,
        passageCosine: 4.21,
        specificPairs: 2.01,
        specificMass: 4.03,
        knownMass: 2.36,
        queryWords: -3.14,
        querySpans: -0.98,
      },
      firstLine: -1.8,
      furtherLine: 0.06,
    },
  },
} satisfies Record<string, ModelProfile>;

export type ModelName = keyof typeof PROFILES;
