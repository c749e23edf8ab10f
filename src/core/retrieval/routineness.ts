// A routine edit seldom needs a lesson and trouble often does, so the first must match more strongly to be shown one.
import type { Embedder } from "./embedder.ts";
import { pooled } from "./vector-math.ts";

const ROUTINE = [
  "fix a typo in the text",
  "rename this variable",
  "add comments and docstrings",
  "update the readme and the docs",
  "change the label, colour or layout of a button on the page",
  "remove unused imports and dead code",
  "split this file into smaller functions",
  "list the files that use this",
  "summarise the recent commits",
  "explain what this means",
  "sort the list alphabetically",
  "write a description for this pull request",
];

const TROUBLE = [
  "it fails with an error",
  "the deploy is stuck in production",
  "works on my machine but not in ci",
  "the result is wrong after the change",
  "it hangs and times out",
  "upgrade the version",
  "change the config setting",
  "run the migration",
  "the tests are flaky",
  "it crashes sometimes",
  "it is slow under load",
  "roll out the release",
];

async function centreOf(phrases: string[], embedder: Embedder): Promise<Float32Array> {
  const vectors: Float32Array[] = [];
  for (const phrase of phrases) vectors.push((await embedder.query(phrase)).whole);
  return pooled(vectors, embedder.model.profile.dimensions);
}

const axes = new WeakMap<Embedder, Float32Array>();

/** The direction from trouble to routine. */
export async function routineAxis(embedder: Embedder): Promise<Float32Array> {
  const known = axes.get(embedder);
  if (known) return known;
  const [routine, trouble] = [await centreOf(ROUTINE, embedder), await centreOf(TROUBLE, embedder)];
  const axis = routine.map((value, at) => value - (trouble[at] as number));
  axes.set(embedder, axis);
  return axis;
}
