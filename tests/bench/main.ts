// npm run bench -- [hooks] [speed] [quality] [silence] [moments] [guard] [scan] [evidence] [replay] [lessons] [sessions] [tasks] [queue] [knowledge] [code] [structure] [scale] [history] [whole] [fit] [--data DIR] [--sets LIST] [--memories N] [--transcripts DIR] [--repo DIR] [--repos DIR] [--deja FILE] [--no-peers]

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { primeModelCache } from "../support/sandbox.ts";
import { evidenceBench } from "./evidence.ts";
import { guardBench } from "./guard.ts";
import { historyBench } from "./history.ts";
import { hooksBench } from "./hooks.ts";
import { knowledgeBench, knowledgeScale } from "./knowledge.ts";
import { codeBench } from "./knowledge-code.ts";
import { lessonsBench } from "./lessons.ts";
import { memoryMoments } from "./memory-moments.ts";
import { memoryQuality } from "./memory-quality.ts";
import { memorySpeed } from "./memory-speed.ts";
import { silenceBench } from "./real-prompts.ts";
import { replayBench } from "./replay.ts";
import { scanBench } from "./scan.ts";
import { searchSpeed } from "./search-speed.ts";
import { sessionsBench } from "./sessions.ts";
import { memorySets } from "./sets.ts";
import { queueBench, tasksBench } from "./tasks.ts";
import { wholeBench } from "./whole.ts";
import { installZikaron } from "./zikaron.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: "string" },
    sets: { type: "string" },
    transcripts: { type: "string" },
    deja: { type: "string" },
    repo: { type: "string" },
    repos: { type: "string" },
    memories: { type: "string", default: "10000" },
    "no-peers": { type: "boolean" },
  },
});
const [dataDir, transcripts, repo, repos, deja] = [
  values.data,
  values.transcripts,
  values.repo,
  values.repos,
  values.deja,
].map((dir) => dir && resolve(process.env.INIT_CWD ?? ".", dir));
const sets = memorySets(dataDir);
const options = { count: Number(values.memories), withPeer: !values["no-peers"] };
const PARTS = {
  hooks: () => hooksBench(sets, { ...options, dataDir, transcripts, repo, only: values.sets }),
  speed: memorySpeed,
  quality: memoryQuality,
  silence: () => transcripts && silenceBench(sets, transcripts, values.sets),
  moments: memoryMoments,
  guard: () => guardBench({ ...options, dataDir, transcripts, only: values.sets }),
  scan: () => scanBench({ ...options, dataDir }),
  tasks: tasksBench,
  queue: queueBench,
  evidence: () => evidenceBench(options),
  replay: () => transcripts && replayBench(transcripts, values.sets),
  lessons: () => transcripts && lessonsBench(transcripts, values.sets),
  sessions: () => transcripts && sessionsBench(transcripts, values.sets),
  knowledge: () => knowledgeBench({ ...options, dataDir, only: values.sets }),
  code: () => dataDir && codeBench(dataDir, values.sets),
  scale: () =>
    repo ? searchSpeed(repo, { ...options, only: values.sets }) : knowledgeScale({ dataDir, only: values.sets }),
  history: () => transcripts && historyBench(transcripts, { repo, deja, only: values.sets }),
  structure: async () => (await import("./structure/main.ts")).structureBench(repos, values.sets),
  whole: wholeBench,
  async fit() {
    await import("./native-paths.ts");
    await (await import("./fit.ts")).printCalibrations(sets, { transcripts });
  },
};

const chosen = positionals.length > 0 ? positionals : Object.keys(PARTS).filter((part) => part !== "fit");
const unknown = chosen.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) throw new Error(`"${unknown}" is no benchmark. Choose from: ${Object.keys(PARTS).join(", ")}.`);

await primeModelCache();
const COMPARED_WITH_ZIKARON = ["hooks", "speed", "quality", "guard", "knowledge", "whole"];
if (options.withPeer && chosen.some((part) => COMPARED_WITH_ZIKARON.includes(part))) {
  await installZikaron();
  console.log(
    "zikaron runs on the float weights of Rutter's model. Its own has twice the layers, and may rank better.",
  );
}
for (const part of chosen) await PARTS[part](sets, options);
