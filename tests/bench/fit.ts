// Fits a calibration: a softmax over each prompt's candidates and "nothing", then the two cuts of the push.
import { Database } from "bun:sqlite";
import { findProject } from "../../src/core/project/project.ts";
import { Backlog } from "../../src/core/retrieval/backlog.ts";
import { scoreOf, worthShowing } from "../../src/core/retrieval/calibration.ts";
import { loadEmbedder } from "../../src/core/retrieval/embedder.ts";
import { prepareModel } from "../../src/core/retrieval/model-files.ts";
import { chosenModel } from "../../src/core/retrieval/model-settings.ts";
import { prepareSearch } from "../../src/core/retrieval/search.ts";
import { TextIndex } from "../../src/core/retrieval/text-index.ts";
import { SUPERSEDED_DISCOUNT } from "../../src/features/memory/recall.ts";
import { measure, QUALITY_TARGETS } from "./sets.ts";

const TEXT_SIGNALS = ["bm25", "wordPairs", "queryTerms"];
const MODEL_SIGNALS = [
  "tokenMatch",
  "titleCosine",
  "passageCosine",
  "crowding",
  "identifiers",
  "wordPairs",
  "queryMass",
  "querySpans",
  "routineness",
];

/** In the sets every long or pasted prompt has a lesson. These have none, so that length alone earns nothing. */
export function withLongNegatives(set, sets) {
  const plain = set.prompts.filter(({ kind }) => kind === "none-task");
  const joined = [3, 5, 10].flatMap((size) =>
    Array.from({ length: 5 }, (_, group) => plain.slice(group * 10, group * 10 + size)).map((parts) => ({
      text: parts.map(({ text }) => text).join(". "),
      ok: parts.flatMap(({ ok }) => ok),
    })),
  );
  const foreign = sets
    .filter((other) => other !== set)
    .flatMap(({ prompts }) => prompts.filter(({ kind }, at) => kind === "long" || (kind === "error" && at % 2)))
    .map(({ text }) => ({ text, ok: [] }));
  const added = [...joined, ...foreign].map((prompt) => ({ ...prompt, kind: "added", relevant: [] }));
  return { ...set, prompts: [...set.prompts, ...added] };
}

export async function examplesOf({ memories, prompts }, embedder) {
  const db = new Database(":memory:");
  const index = new TextIndex(db, () =>
    memories.map(({ gist, content }, at) => ({ owner: at + 1, title: gist, body: content, archived: false })),
  );
  if (embedder) await new Backlog(db).embed(embedder, index.size());
  const examples = [];
  for (const prompt of prompts) {
    const options = { depth: 20, withArchived: false, thorough: false };
    const { hits } = (await prepareSearch(index, embedder, prompt.text, options))();
    const keyOf = ({ owner }) => memories[owner - 1].superseded_by ?? memories[owner - 1].key;
    examples.push({
      prompt,
      passages: index.size(),
      hits: hits.map((hit) => ({
        ...hit,
        discount: memories[hit.owner - 1].superseded_by ? SUPERSEDED_DISCOUNT : 0,
        key: keyOf(hit),
      })),
    });
  }
  return examples;
}

/** Newton's method on the negative log-likelihood, with a light pull towards zero. */
export function fitWeights(examples, names) {
  const rows = examples
    .filter(({ prompt }) => prompt.kind !== "cjk")
    .map(({ prompt, hits }) => {
      const usable = hits.filter((hit) => names[0] in hit.signals && !prompt.ok.includes(hit.key));
      const options = usable.map((hit) => ({
        x: [1, ...names.map((name) => hit.signals[name])],
        discount: hit.discount,
        right: prompt.relevant.includes(hit.key),
      }));
      return [
        ...options,
        { x: [0, ...names.map(() => 0)], discount: 0, right: !options.some((option) => option.right) },
      ];
    });
  const weights = [-5, ...names.map(() => 0)];
  for (let round = 0; round < 40; round++) {
    const gradient = weights.map((weight) => weight / 300);
    const curvature = weights.map((_, i) => weights.map((_, j) => (i === j ? 1 / 300 : 0)));
    for (const options of rows) {
      const odds = options.map(({ x, discount }) =>
        Math.exp(x.reduce((sum, value, i) => sum + value * weights[i], -discount)),
      );
      const total = odds.reduce((sum, value) => sum + value);
      const rightTotal = odds.reduce((sum, value, at) => sum + (options[at].right ? value : 0), 0);
      const expected = weights.map((_, i) => options.reduce((sum, { x }, at) => sum + (odds[at] / total) * x[i], 0));
      for (const [at, { x, right }] of options.entries()) {
        for (const i of weights.keys()) {
          gradient[i] += (odds[at] / total - (right ? odds[at] / rightTotal : 0)) * x[i];
          for (const j of weights.keys()) {
            curvature[i][j] += (odds[at] / total) * (x[i] - expected[i]) * (x[j] - expected[j]);
          }
        }
      }
    }
    const steps = solve(curvature, gradient);
    const damping = Math.max(1, ...steps.map((step) => Math.abs(step) / 2));
    for (const [i, step] of steps.entries()) weights[i] -= step / damping;
  }
  return Object.fromEntries(["bias", ...names].map((name, i) => [name, Number(weights[i].toFixed(2))]));
}

function solve(matrix, target) {
  const rows = matrix.map((row, i) => [...row, target[i]]);
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i] / pivot[i];
      for (const j of row.keys()) row[j] -= factor * pivot[j];
    }
  }
  return rows.map((row, i) => row.at(-1) / row[i]);
}

export function evaluate(examples, calibration) {
  const [, leading] = Object.keys(calibration.weights);
  return measure(
    examples
      .filter(({ prompt }) => prompt.kind !== "added")
      .map(({ prompt, hits, passages }) => {
        const keepsScore = (hit) => !(leading in hit.signals) || (prompt.kind === "cjk" && leading !== "bm25");
        const ranked = hits
          .map((hit) => ({
            key: hit.key,
            score: (keepsScore(hit) ? hit.score : scoreOf(hit.signals, calibration)) - hit.discount,
          }))
          .sort((a, b) => b.score - a.score)
          .filter((hit, at, all) => all.findIndex(({ key }) => key === hit.key) === at);
        const keys = (list) => list.map(({ key }) => key);
        return { prompt, found: keys(ranked), pushed: keys(worthShowing(ranked, calibration, passages)).slice(0, 5) };
      }),
  );
}

/** The cuts that leave the worst of the goals, on the worst of the sets, best off. */
export function fitCuts(sets, weights, goals) {
  let best = { merit: Number.NEGATIVE_INFINITY };
  for (let firstLine = -30; firstLine <= 10; firstLine++) {
    for (const furtherLine of [0.04, 0.05, 0.06, 0.065, 0.07, 0.075, 0.08, 0.09, 0.1, 0.12, 0.15]) {
      const calibration = { weights, firstLine: firstLine / 10, furtherLine };
      const results = sets.map((examples) => evaluate(examples, calibration));
      const margins = results.flatMap((result) => Object.keys(goals).map((name) => result[name] - goals[name]));
      const merit = Math.min(...margins) + margins.reduce((sum, margin) => sum + margin) / 1000;
      if (merit > best.merit) best = { calibration, merit };
    }
  }
  return best.calibration;
}

export async function printCalibrations(sets) {
  const embedder = await loadEmbedder(await prepareModel(chosenModel(findProject("."))), 2);
  const { recall, silence, precision } = QUALITY_TARGETS;
  const fitted = sets.filter((set) => !set.heldOut);
  for (const [title, model, names, goals] of [
    // Without the model, staying quiet matters more than finding.
    ["TEXT_ONLY", undefined, TEXT_SIGNALS, { recall: 0.6, silence, precision }],
    [embedder.model.name, embedder, MODEL_SIGNALS, { recall, silence, precision }],
  ]) {
    const examples = [];
    for (const set of fitted) examples.push(await examplesOf(withLongNegatives(set, fitted), model));
    const calibration = fitCuts(examples, fitWeights(examples.flat(), names), goals);
    console.log(title, JSON.stringify(calibration, null, 2));
    console.table(Object.fromEntries(fitted.map((set, at) => [set.name, evaluate(examples[at], calibration)])));
  }
}
