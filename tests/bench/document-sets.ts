// Labelled document sets as files, the kinds of query put to them, and nDCG.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { STOP_WORDS } from "../../src/core/retrieval/stop-words.ts";
import { SEED, seeded } from "../support/random.ts";
import { readJsonl } from "./sets.ts";
import { must, PEERS } from "./zikaron.ts";

export const NDCG_TARGETS = { gitbugs: 0.68, scifact: 0.75, "aws-docs": 0.82 };
export const PYTHON_SET = "python-questions";

function pythonCorpus(dir) {
  const site = join(PEERS, "python-functions");
  if (!existsSync(site)) {
    must("python3", "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, "-r", join(dir, "packages.txt"));
  }
  return Bun.JSONL.parse(Bun.spawnSync(["python3", join(dir, "extract.py"), site]).stdout.toString());
}

/** Files are numbered, so that no name gives an answer away. */
export function documentSet(name, dataDir) {
  const isPython = name === PYTHON_SET;
  const dir = join(isPython ? join(import.meta.dir, "data") : dataDir, name);
  const files = (isPython ? pythonCorpus(dir) : readJsonl(join(dir, "corpus.jsonl"))).map(
    ({ _id, title, text }, at) => ({
      id: _id,
      path: `${at}.${isPython ? "py" : "md"}`,
      text: title && name !== "aws-docs" ? `# ${title}\n\n${text}\n` : `${text}\n`,
    }),
  );
  const paths = new Map(files.map(({ id, path }) => [id, path]));
  const rows = readFileSync(join(dir, "qrels.tsv"), "utf8").trim().split("\n").slice(1);
  const labels = Map.groupBy(
    rows.map((row) => row.split("\t")),
    ([query]) => query,
  );
  const queries = readJsonl(join(dir, "queries.jsonl")).map(({ _id, text }) => ({
    text,
    relevant: labels.get(_id).map(([, id]) => paths.get(id)),
  }));
  return { name, files, queries };
}

/** Each query cut to its three longest words, in their order. */
export function keywordQueries({ queries }) {
  return queries.map(({ text, relevant }) => {
    const words = [...new Set(text.split(/\s+/).map((word) => word.replace(/^\W+|\W+$/g, "")))];
    const telling = words.filter((word) => word !== "python" && !STOP_WORDS.has(word.toLowerCase()));
    const longest = telling.toSorted((a, b) => b.length - a.length).slice(0, 3);
    return { text: telling.filter((word) => longest.includes(word)).join(" "), relevant };
  });
}

/** Twelve words in a row from anywhere in a file. Every file that holds them is a right answer. */
export function spanQueries({ files }, count) {
  const random = seeded(SEED);
  const texts = files.map(({ path, text }) => ({ path, flat: ` ${text.split(/\s+/).join(" ")} ` }));
  const long = texts.filter(({ flat }) => flat.trim().split(" ").length >= 12);
  return Array.from({ length: count }, () => {
    const words = long[Math.floor(random() * long.length)].flat.trim().split(" ");
    const start = Math.floor(random() * (words.length - 11));
    const text = words.slice(start, start + 12).join(" ");
    return { text, relevant: texts.filter(({ flat }) => flat.includes(` ${text} `)).map(({ path }) => path) };
  });
}

/** A file's rank is that of its best chunk. */
export function ndcgAt10(paths, relevant) {
  const gain = (hits) => hits.slice(0, 10).reduce((sum, isHit, at) => sum + isHit / Math.log2(at + 2), 0);
  return gain([...new Set(paths)].map((path) => relevant.includes(path))) / gain(relevant.map(() => true));
}
