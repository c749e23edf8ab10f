// Fits a calibration: the score, as a softmax over each prompt's candidates and "nothing"; the gate, on the best of them; the cuts.
import { Database } from "bun:sqlite";
import { findProject } from "../../src/core/project/project.ts";
import { Backlog } from "../../src/core/retrieval/backlog.ts";
import { rate, worthShowing } from "../../src/core/retrieval/calibration.ts";
import { loadEmbedder } from "../../src/core/retrieval/embedder.ts";
import { prepareModel } from "../../src/core/retrieval/model-files.ts";
import { chosenModel } from "../../src/core/retrieval/model-settings.ts";
import { PARTIAL_MATCH_DISCOUNT, prepareSearch } from "../../src/core/retrieval/search.ts";
import { TextIndex } from "../../src/core/retrieval/text-index.ts";
import { SUPERSEDED_DISCOUNT } from "../../src/features/memory/recall.ts";
import { evenly, FITTED_ON, PUSHED_AT_MOST, realPrompts } from "./real-prompts.ts";
import { mean, measure, QUALITY_TARGETS } from "./sets.ts";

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

const TEXT_GATE = ["score", "specificBm25", "specificPairs", "knownMass", "plainWords", "queryLength"];
const MODEL_GATE = [
  "score",
  "specificMatch",
  "passageCosine",
  "specificPairs",
  "specificMass",
  "knownMass",
  "queryWords",
  "querySpans",
];

/** Of one project, so that the largest does not decide alone. */
const REAL_PROMPTS = 500;
/** Each meets every set, so it counts for less than a prompt that meets one. */
const REAL_SHARE = 0.5;
/** The common words were graded on the same projects, so others bring more pushes than these do. */
const ROOM_FOR_OTHERS = 0.6;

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

/** In the sets every prompt is to the point. These have real talk around them, so that talk alone does not close the gate. */
function withTalk({ prompts }, real) {
  const needing = prompts.filter(
    ({ kind }, at) => at % 2 && ["task", "paraphrase", "error", "identifier"].includes(kind),
  );
  const talk = real.filter(({ text }) => text.length > 40 && text.length < 160);
  return evenly(talk, needing.length).map(({ text }, at) => {
    const parts = [text, needing[at].text];
    return { ...needing[at], kind: "talk", text: (at % 2 ? parts : parts.reverse()).join("\n") };
  });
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

/**
 * Newton's method on the negative log-likelihood, with a light pull towards zero. Each choice is among its `hits` and
 * "nothing", which is right if none of them is.
 */
function fitChoices(choices, names) {
  const rows = choices.map(({ hits, share = 1 }) => ({
    share,
    options: [
      ...hits.map(({ signals, discount = 0, right }) => ({
        x: [1, ...names.map((name) => signals[name])],
        discount,
        right,
      })),
      { x: [0, ...names.map(() => 0)], discount: 0, right: !hits.some(({ right }) => right) },
    ],
  }));
  const weights = [-5, ...names.map(() => 0)];
  for (let round = 0; round < 40; round++) {
    const gradient = weights.map((weight) => weight / 300);
    const curvature = weights.map((_, i) => weights.map((_, j) => (i === j ? 1 / 300 : 0)));
    for (const { options, share } of rows) {
      const odds = options.map(({ x, discount }) =>
        Math.exp(x.reduce((sum, value, i) => sum + value * weights[i], -discount)),
      );
      const total = odds.reduce((sum, value) => sum + value);
      const rightTotal = odds.reduce((sum, value, at) => sum + (options[at].right ? value : 0), 0);
      const expected = weights.map((_, i) => options.reduce((sum, { x }, at) => sum + (odds[at] / total) * x[i], 0));
      for (const [at, { x, right }] of options.entries()) {
        for (const i of weights.keys()) {
          gradient[i] += share * (odds[at] / total - (right ? odds[at] / rightTotal : 0)) * x[i];
          for (const j of weights.keys()) {
            curvature[i][j] += share * (odds[at] / total) * (x[i] - expected[i]) * (x[j] - expected[j]);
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

const isOwn = ({ prompt }) => !["added", "talk", "real"].includes(prompt.kind);

/** On invented prompts alone, since only they say which lesson is right. */
function fitWeights(examples, names) {
  const choices = examples
    .filter(({ prompt }) => !["cjk", "talk", "real"].includes(prompt.kind))
    .map(({ prompt, hits }) => ({
      hits: hits
        .filter((hit) => names[0] in hit.signals && !prompt.ok.includes(hit.key))
        .map((hit) => ({ ...hit, right: prompt.relevant.includes(hit.key) })),
    }));
  return fitChoices(choices, names);
}

/** Each example's hits as this calibration rates and ranks them. */
function rated(examples, calibration) {
  const [, leading] = Object.keys(calibration.weights);
  return examples.map(({ prompt, hits, passages }) => {
    const keepsRating = (hit) => !(leading in hit.signals) || (prompt.kind === "cjk" && leading !== "bm25");
    const hasFullMatch = hits.some(({ holdsAll }) => holdsAll);
    const ranked = hits
      .map((hit) => {
        if (keepsRating(hit)) return { ...hit, score: hit.score - hit.discount };
        const { score, confidence } = rate(hit.signals, calibration);
        const discount = hit.discount + (hasFullMatch && !hit.holdsAll ? PARTIAL_MATCH_DISCOUNT : 0);
        return { key: hit.key, signals: { ...hit.signals, score }, score: score - discount, confidence };
      })
      .sort((a, b) => b.score - a.score)
      .filter((hit, at, all) => all.findIndex(({ key }) => key === hit.key) === at);
    return { prompt, passages, ranked };
  });
}

/** A prompt whose lesson is ranked too low to be shown says nothing of whether to push. */
function fitGate(examples, names) {
  const choices = examples.flatMap(({ prompt, ranked }) => {
    const right = ranked.slice(0, 3).some(({ key }) => prompt.relevant.includes(key));
    if (prompt.kind === "cjk" || ranked[0]?.signals.score === undefined) return [];
    if (prompt.relevant.length > 0 && !right) return [];
    return { hits: [{ signals: ranked[0].signals, right }], share: prompt.kind === "real" ? REAL_SHARE : 1 };
  });
  return fitChoices(choices, names);
}

function evaluate(examples, calibration) {
  const keys = (list) => list.map(({ key }) => key);
  const answers = examples.map(({ prompt, ranked, passages }) => ({
    prompt,
    found: keys(ranked),
    pushed: keys(worthShowing(ranked, calibration, passages)).slice(0, 5),
  }));
  const ofKind = (kind) => answers.filter(({ prompt }) => prompt.kind === kind);
  return {
    ...measure(answers.filter(isOwn)),
    "recall amid talk": measure(ofKind("talk")).recall,
    real: mean(ofKind("real").map(({ pushed }) => pushed.length > 0)),
  };
}

/** The score that four in five of the prompts with no lesson stay under. */
function fitFirstLine(examples) {
  const scores = examples
    .filter((example) => isOwn(example) && example.prompt.relevant.length === 0)
    .map(({ prompt, ranked }) => ranked.find(({ key }) => !prompt.ok.includes(key))?.score ?? -100)
    .sort((a, b) => a - b);
  return Number(scores[Math.floor(0.8 * scores.length)].toFixed(1));
}

/** Of the cuts that are quiet enough on real prompts, those that leave the worst of the goals, on the worst set, best off. */
function fitCuts(sets, uncut, goals) {
  let best = { merit: Number.NEGATIVE_INFINITY };
  for (let step = 0; step <= 60; step++) {
    const gate = { ...uncut.gate, bias: Number((uncut.gate.bias + step / 20).toFixed(2)) };
    const ranked = sets.map((examples) => rated(examples, { ...uncut, gate }));
    for (const furtherLine of [0.04, 0.05, 0.055, 0.06, 0.065, 0.07, 0.08, 0.1]) {
      const calibration = { ...uncut, gate, furtherLine };
      const results = ranked.map((examples) => evaluate(examples, calibration));
      if (mean(results.map(({ real }) => real)) > ROOM_FOR_OTHERS * PUSHED_AT_MOST.whole) return best.calibration;
      const margins = results.flatMap((result) => Object.keys(goals).map((name) => result[name] - goals[name]));
      const merit = Math.min(...margins) + margins.reduce((sum, margin) => sum + margin) / 1000;
      if (merit > best.merit) best = { calibration, merit };
    }
  }
  return best.calibration;
}

export async function printCalibrations(sets, { transcripts }) {
  if (!transcripts) throw new Error(`Fitting needs --transcripts DIR, with the projects ${FITTED_ON.join(", ")}.`);
  const loaded = await loadEmbedder(await prepareModel(chosenModel(findProject("."))), 2);
  const embeddings = new Map();
  const embedder = { ...loaded, query: (text) => embeddings.getOrInsertComputed(text, loaded.query) };
  const real = realPrompts(transcripts, FITTED_ON)
    .flatMap(({ prompts }) => evenly(prompts, REAL_PROMPTS))
    .map((text) => ({ text, kind: "real", relevant: [], ok: [] }));
  const { recall, silence, precision } = QUALITY_TARGETS;
  const fitted = sets.filter((set) => !set.heldOut);
  for (const [title, model, signals, gateSignals, goals] of [
    // Without the model, staying quiet matters more than finding.
    ["TEXT_ONLY", undefined, TEXT_SIGNALS, TEXT_GATE, { recall: 0.6, silence, precision }],
    [embedder.model.name, embedder, MODEL_SIGNALS, MODEL_GATE, { recall, silence, precision }],
  ]) {
    const examples = [];
    for (const set of fitted) {
      const { memories, prompts } = withLongNegatives(set, fitted);
      examples.push(await examplesOf({ memories, prompts: [...prompts, ...withTalk(set, real), ...real] }, model));
    }
    const weights = fitWeights(examples.flat(), signals);
    const scored = rated(examples.flat(), { weights, gate: { bias: 0 } });
    const calibration = fitCuts(
      examples,
      { weights, gate: fitGate(scored, gateSignals), firstLine: fitFirstLine(scored) },
      goals,
    );
    console.log(title, JSON.stringify(calibration, null, 2));
    const results = examples.map((own) => evaluate(rated(own, calibration), calibration));
    console.table(Object.fromEntries(fitted.map((set, at) => [set.name, results[at]])));
  }
}
