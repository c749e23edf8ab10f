import { expect, test } from "bun:test";
import { everyday, failureQuality } from "../bench/memory-moments.ts";
import { answersOf, rutterWith } from "../bench/rutter.ts";
import { measure, ownSet, QUALITY_TARGETS } from "../bench/sets.ts";

test("search and the push meet their targets on the set that nothing was fitted to", async () => {
  const { memories, prompts } = ownSet("memory-devices");
  await using rutter = await rutterWith(memories);
  const scores = measure(await answersOf(rutter, prompts));
  // Quantised arithmetic differs a little between processors, which can move a prompt or two across a cut.
  for (const [name, target] of Object.entries(QUALITY_TARGETS))
    expect(scores[name], name).toBeGreaterThan(target - 0.02);
});

test("failures bring their lesson, and everyday ones seldom bring any", async () => {
  const set = ownSet("memory-devices");
  await using rutter = await rutterWith(set.memories);
  const { found, silent } = failureQuality(rutter, set, everyday());
  expect(found).toBeGreaterThanOrEqual(0.9);
  expect(silent).toBeGreaterThanOrEqual(0.95);
});
