import { readFileSync } from "node:fs";
import { SEED, seeded } from "../support/random.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { documentSet, keywordQueries, NDCG_TARGETS, ndcgAt10, PYTHON_SET, spanQueries } from "./document-sets.ts";
import { mean } from "./sets.ts";
import { interleaved, median, quantile, timed } from "./timing.ts";
import { program, zikaronWith } from "./zikaron.ts";

const ADD = ["knowledge", "add", "d", "--path", "docs", "--description", "Documents", "--git-mode", "off"];
const WAIT = ["knowledge", "refresh", "d", "--wait"];

/** The most that the sandbox's indexers held at once, in megabytes. Linux only. */
async function peakDuring(box, pattern, work) {
  let peak = 0;
  const sample = () => {
    const lines = Bun.spawnSync(["ps", "-A", "-ww", "-o", "pid=,args="]).stdout.toString().split("\n");
    const own = lines.filter((line) => pattern.test(line) && line.includes(box.base));
    try {
      const statuses = own.map((line) => readFileSync(`/proc/${Number.parseInt(line, 10)}/status`, "utf8"));
      peak = Math.max(
        peak,
        statuses.reduce((sum, text) => sum + Number(/VmHWM:\s*(\d+)/.exec(text)?.[1] ?? 0), 0),
      );
    } catch {
      // One ended meanwhile.
    }
  };
  const timer = setInterval(sample, 2000);
  await work().finally(() => clearInterval(timer));
  return Math.round((peak * 1024) / 1e6);
}

function writeFiles(box, files) {
  for (const { path, text } of files) box.write(`docs/${path}`, text);
}

async function rutterOn(files) {
  const box = new Sandbox();
  writeFiles(box, files);
  const startedAt = performance.now();
  let textMs = 0;
  const peak = await peakDuring(box, /rutter-indexer /, async () => {
    await box.json(ADD);
    await until(
      async () => (await box.json(["knowledge", "list"])).knowledge_bases[0].files_remaining === 0,
      "read",
      6e5,
    );
    textMs = performance.now() - startedAt;
    await box.json(WAIT);
  });
  const buildMs = performance.now() - startedAt;
  await box.json(["service", "start"]);
  const mcp = await box.mcp();
  return {
    box,
    textMs,
    buildMs,
    peak,
    async search(query, limit = 20) {
      const { text, isError } = await mcp.call("knowledge_search", { query, limit });
      if (isError) throw new Error(text);
      return [...text.matchAll(/^\d+\. docs\/(\S+):[\d-]+ \[d\]/gm)].map(([, path]) => path);
    },
    async [Symbol.asyncDispose]() {
      await mcp[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
    },
  };
}

async function zikaronOn(files) {
  const peer = await zikaronWith([]);
  writeFiles(peer.box, files);
  const run = (args) => peer.box.run(args, { binary: program("zikaron") });
  const startedAt = performance.now();
  const peak = await peakDuring(peer.box, /zikaron\.knowledge|indexer/, () => run(ADD).then(() => run(WAIT)));
  return {
    ...peer,
    buildMs: performance.now() - startedAt,
    peak,
    async search(query, limit = 20) {
      const { text } = await peer.mcp.call("zikaron_knowledge_search", { query, limit_per_kb: limit });
      return JSON.parse(text).groups.flatMap(({ results }) => results.map(({ path }) => path));
    },
  };
}

async function qualityOf({ search }, set) {
  async function over(queries, measure) {
    const values = [];
    for (const { text, relevant } of queries) values.push(measure(await search(text || "none"), relevant));
    return mean(values).toFixed(3);
  }
  return {
    "nDCG@10": await over(set.queries, ndcgAt10),
    "keywords nDCG@10": await over(keywordQueries(set), ndcgAt10),
    "span first": await over(spanQueries(set, 300), ([first], relevant) => relevant.includes(first)),
  };
}

const searchTimes = (tools, queries) =>
  interleaved(
    queries,
    Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [name, ({ text }) => timed(() => tool.search(text, 5))]),
    ),
  );

/** From the end of a write to a search that finds its new word. */
async function editTimes({ box, search }, files) {
  const times = [];
  for (const [at, { path, text }] of files.slice(0, 11).entries()) {
    const word = `zyx${"q".repeat(at + 1)}`;
    box.write(`docs/${path}`, `${text}\nNow also ${word}.\n`);
    times.push(
      await timed(async () => (await search(word, 5))[0] === path || Promise.reject(new Error(`${path} is stale`))),
    );
  }
  return `${median(times).toFixed(0)} ms`;
}

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const ratio = (theirs, ours, target) => `${(theirs / ours).toFixed(1)}x${target ? ` (target ${target}x)` : ""}`;

async function onSet(set, withPeer) {
  await using rutter = await rutterOn(set.files);
  await using zikaron = withPeer ? await zikaronOn(set.files) : undefined;
  const tools = { rutter, ...(zikaron && { zikaron }) };
  const rows = {};
  for (const [name, tool] of Object.entries(tools)) {
    const built = {
      searchable: seconds(tool.textMs ?? tool.buildMs),
      complete: seconds(tool.buildMs),
      "peak MB": tool.peak,
    };
    rows[name] = { ...(await qualityOf(tool, set)), ...built };
  }
  const times = await searchTimes(tools, set.queries);
  for (const name of Object.keys(tools)) rows[name].search = `${median(times[name]).toFixed(1)} ms`;
  const fromShell = [];
  for (const { text } of set.queries.slice(0, 30)) {
    fromShell.push(await timed(() => rutter.box.json(["knowledge", "search", "--", text])));
  }
  Object.assign(rows.rutter, {
    CLI: `${median(fromShell).toFixed(0)} ms`,
    "after an edit": await editTimes(rutter, set.files),
  });
  const isTimed = set.name === "gitbugs";
  rows.target = { "nDCG@10": NDCG_TARGETS[set.name] ?? "", "span first": 0.98, "peak MB": 500 };
  if (zikaron) {
    rows.ratio = {
      searchable: ratio(zikaron.buildMs, rutter.textMs, isTimed && 50),
      complete: ratio(zikaron.buildMs, rutter.buildMs, isTimed && 3),
      search: ratio(median(times.zikaron), median(times.rutter), 2),
    };
  }
  console.log(`\n${set.name}: ${set.files.length} files, ${set.queries.length} queries`);
  console.table(rows);
}

/** `--sets a,b` chooses among them. */
export async function knowledgeBench({ dataDir, withPeer, only }) {
  const names = only?.split(",") ?? [...(dataDir ? Object.keys(NDCG_TARGETS) : []), PYTHON_SET];
  for (const name of names) await onSet(documentSet(name, dataDir), withPeer);
}

/** Files of five short sections. They are drawn from one set, so the queries' words grow with the corpus. */
function grownFiles({ files }, chunks) {
  const random = seeded(SEED);
  const words = files.flatMap(({ text }) => text.split(/\s+/)).filter((word) => /^[\w,.()-]{1,14}$/.test(word));
  const run = (length) => {
    const start = Math.floor(random() * (words.length - length));
    return words.slice(start, start + length).join(" ");
  };
  return Array.from({ length: chunks / 5 }, (_, at) => ({
    path: `${at % 200}/${at}.md`,
    text: Array.from({ length: 5 }, () => `## ${run(3)}\n\n${run(18)} ${run(18)}\n`).join("\n"),
  }));
}

export async function knowledgeScale({ dataDir, only }) {
  const set = documentSet(only?.split(",")[0] ?? (dataDir ? "gitbugs" : PYTHON_SET), dataDir);
  const files = grownFiles(set, 100_000);
  await using small = await rutterOn(files.slice(0, files.length / 10));
  await using large = await rutterOn(files);
  const first = { small: await timed(() => small.search("first")), large: await timed(() => large.search("first")) };
  await searchTimes({ small, large }, set.queries);
  const times = await searchTimes({ small, large }, set.queries);
  const rows = {};
  for (const [name, tool] of Object.entries({ small, large })) {
    const [{ chunks }] = (await tool.box.json(["knowledge", "status"])).knowledge_bases;
    rows[`${chunks} chunks`] = {
      searchable: seconds(tool.textMs),
      complete: seconds(tool.buildMs),
      "peak MB": tool.peak,
      "first search": `${first[name].toFixed(0)} ms`,
      search: `${median(times[name]).toFixed(1)} ms (p95 ${quantile(times[name], 0.95).toFixed(1)})`,
      "after an edit": await editTimes(tool, files),
      "service MB": Math.round((await tool.box.json(["service", "status"])).memory_bytes / 1e6),
    };
  }
  console.table(rows);
  console.log(
    `Ten times the chunks take ${ratio(median(times.large), median(times.small))} the time (target: at most 3x).`,
  );
}
