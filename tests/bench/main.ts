// npm run bench -- [speed] [quality] [moments] [guard] [rules] [evidence] [tasks] [knowledge] [scale] [whole] [fit] [--data DIR] [--sets LIST] [--memories N] [--no-peers]

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { primeModelCache } from "../support/sandbox.ts";
import { evidenceBench } from "./evidence.ts";
import { guardBench } from "./guard.ts";
import { knowledgeBench, knowledgeScale } from "./knowledge.ts";
import { memoryMoments } from "./memory-moments.ts";
import { memoryQuality } from "./memory-quality.ts";
import { memorySpeed } from "./memory-speed.ts";
import { rulesBench } from "./rules.ts";
import { memorySets } from "./sets.ts";
import { tasksBench } from "./tasks.ts";
import { wholeBench } from "./whole.ts";
import { installZikaron } from "./zikaron.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: "string" },
    sets: { type: "string" },
    memories: { type: "string", default: "10000" },
    "no-peers": { type: "boolean" },
  },
});
const dataDir = values.data && resolve(process.env.INIT_CWD ?? ".", values.data);
const sets = memorySets(dataDir);
const options = { count: Number(values.memories), withPeer: !values["no-peers"] };
const PARTS = {
  speed: memorySpeed,
  quality: memoryQuality,
  moments: () => memoryMoments(sets, { dataDir }),
  guard: () => guardBench({ ...options, dataDir }),
  rules: () => rulesBench({ ...options, dataDir }),
  tasks: tasksBench,
  evidence: () => evidenceBench(options),
  knowledge: () => knowledgeBench({ ...options, dataDir, only: values.sets }),
  scale: () => knowledgeScale({ dataDir, only: values.sets }),
  whole: () => wholeBench(sets, { ...options, dataDir }),
  fit: async () => (await import("./fit.ts")).printCalibrations(sets),
};

const chosen =
  positionals.length > 0
    ? positionals
    : ["speed", "quality", "moments", "guard", "rules", "evidence", "tasks", "knowledge", "scale", "whole"];
const unknown = chosen.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) throw new Error(`"${unknown}" is no benchmark. Choose from: ${Object.keys(PARTS).join(", ")}.`);

await primeModelCache();
if (
  options.withPeer &&
  chosen.some((part) => !["fit", "moments", "rules", "evidence", "tasks", "scale"].includes(part))
) {
  await installZikaron();
  console.log(
    "zikaron runs on the float weights of Rutter's model. Its own has twice the layers, and may rank better.",
  );
}
for (const part of chosen) await PARTS[part](sets, options);
