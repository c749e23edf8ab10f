import { afterAll, beforeAll, expect, test } from "bun:test";
import { everyday, failureQuality } from "../bench/memory-moments.ts";
import { answersOf, rutterWith } from "../bench/rutter.ts";
import { measure, ownSet, QUALITY_TARGETS } from "../bench/sets.ts";
import { TEST_ENV } from "../support/sandbox.ts";

const set = ownSet("memory-devices");
let rutter: Awaited<ReturnType<typeof rutterWith>>;

beforeAll(async () => {
  // Hundreds of searches do repay the optimisers.
  const usual = { ...TEST_ENV };
  TEST_ENV.BUN_JSC_useDFGJIT = "1";
  rutter = await rutterWith(set.memories).finally(() => Object.assign(TEST_ENV, usual));
});
afterAll(() => rutter?.[Symbol.asyncDispose]());

test("search and the push meet their targets on the set that nothing was fitted to", async () => {
  const scores = measure(await answersOf(rutter, set.prompts));
  // Quantised arithmetic differs a little between processors, which can move a prompt or two across a cut.
  for (const [name, target] of Object.entries(QUALITY_TARGETS))
    expect(scores[name], name).toBeGreaterThan(target - 0.02);
});

test("failures bring their lesson, and everyday ones seldom bring any", () => {
  const { found, silent } = failureQuality(rutter, set, everyday());
  expect(found).toBeGreaterThanOrEqual(0.9);
  expect(silent).toBeGreaterThanOrEqual(0.95);
});
