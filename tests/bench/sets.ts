// Labelled retrieval sets, and the measures taken on them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export function readJsonl(path) {
  return Bun.JSONL.parse(readFileSync(path, "utf8"));
}

function setAt(name, dir, heldOut = false) {
  const memoriesPath = join(dir, "memories.jsonl");
  return {
    name,
    heldOut,
    memoriesPath,
    memories: readJsonl(memoriesPath),
    prompts: readJsonl(join(dir, "prompts.jsonl")),
  };
}

export const ownSet = (name) => setAt(name, join(import.meta.dir, "data", name), name === "memory-devices");

/** The repository's own sets, after `memory-payments` when given the folder that holds it. */
export function memorySets(dataDir) {
  const payments = dataDir && join(dataDir, "memory-payments");
  return [
    ...(payments && existsSync(payments) ? [setAt("memory-payments", payments)] : []),
    ...["memory-mobile", "memory-retail", "memory-devices"].map(ownSet),
  ];
}

export const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

/** Each answer is `{ prompt, found, pushed }`, the last two being keys in order. */
export function measure(answers) {
  const needing = answers.filter(({ prompt }) => prompt.relevant.length > 0);
  const others = answers.filter(({ prompt }) => prompt.relevant.length === 0);
  const rank = ({ prompt, found }) => found.slice(0, 10).findIndex((key) => prompt.relevant.includes(key)) + 1;
  return {
    mrr: mean(needing.map((answer) => (rank(answer) ? 1 / rank(answer) : 0))),
    recall: mean(needing.map(({ prompt, pushed }) => pushed.some((key) => prompt.relevant.includes(key)))),
    silence: mean(others.map(({ prompt, pushed }) => pushed.every((key) => prompt.ok.includes(key)))),
    precision: mean(
      answers.flatMap(({ prompt, pushed }) => pushed.map((key) => [...prompt.relevant, ...prompt.ok].includes(key))),
    ),
  };
}

export const QUALITY_TARGETS = { mrr: 0.82, recall: 0.82, silence: 0.75, precision: 0.5 };
