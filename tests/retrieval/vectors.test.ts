import { expect, test } from "bun:test";
import { matchToken, packTokens } from "../../src/core/retrieval/token-match.ts";
import { cosine, dot, pooled, signBits, toBytes } from "../../src/core/retrieval/vector-math.ts";
import { SEED, seeded } from "../support/random.ts";

const random = seeded(SEED);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const unit = () => pooled([Float32Array.from({ length: 384 }, normal)], 384);

test("stored forms keep cosines closely", () => {
  for (let round = 0; round < 100; round++) {
    const stored = unit();
    const query = pooled([stored, unit()], 384);
    expect(Math.abs(cosine(query, toBytes(stored)) - dot(query, stored))).toBeLessThan(0.005);
    // Two bits keep 94% of a cosine.
    expect(
      Math.abs(matchToken(query, signBits(query), packTokens([stored], 384)) - 0.94 * dot(query, stored)),
    ).toBeLessThan(0.06);
  }
});

test("a token finds its like wherever it stands among a passage's", () => {
  const tokens = Array.from({ length: 256 }, unit);
  const packed = packTokens(tokens, 384);
  for (const token of tokens) expect(matchToken(token, signBits(token), packed)).toBeGreaterThan(0.62);
  const stranger = unit();
  expect(matchToken(stranger, signBits(stranger), packed)).toBeLessThan(0.25);
});
