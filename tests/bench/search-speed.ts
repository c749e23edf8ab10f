// A real source tree, and a tenth of it: how soon its words are searchable against semble, and a search against ripgrep.
import { Database } from "bun:sqlite";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SEED, seeded } from "../support/random.ts";
import { BINARY, Sandbox, until } from "../support/sandbox.ts";
import { interleaved, median, quantile, timed } from "./timing.ts";
import { must, PEERS, pythonPeer } from "./zikaron.ts";

const QUERIES = 30;
const EDITS = 7;

/** On words alone: its model is replaced by one that knows no word, which costs it next to nothing. */
const SEMBLE_BUILD = `
import resource, sys, time, numpy, tokenizers
from model2vec import StaticModel
from semble import ContentType, SembleIndex
words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"[UNK]": 0, "a": 1}, unk_token="[UNK]"))
StaticModel(numpy.ones((2, 8), dtype="float32"), words).save_pretrained(sys.argv[2])
start, spent = time.perf_counter(), time.process_time()
index = SembleIndex.from_path(sys.argv[1], content=[ContentType.CODE, ContentType.DOCS, ContentType.CONFIG], model_path=sys.argv[2])
print((time.perf_counter() - start) * 1000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, time.process_time() - spent)
`;

function sembleBuild(box) {
  const python = join(pythonPeer("semble", "0.7.0", "tokenizers<1"), "../python");
  const command = [python, "-c", SEMBLE_BUILD, box.repo, join(box.home, "model")];
  const { stdout, stderr, success } = Bun.spawnSync(command, { env: box.env });
  if (!success) throw new Error(`semble failed: ${stderr}`);
  const [ms, bytes, seconds] = String(stdout).trim().split(" ").map(Number);
  return { ms, bytes, seconds };
}

function ripgrep() {
  const own = join(PEERS, "ripgrep/bin/rg");
  if (Bun.which("rg")) return Bun.which("rg");
  if (!existsSync(own))
    must("micromamba", "create", "-qy", "-p", join(PEERS, "ripgrep"), "-c", "conda-forge", "ripgrep");
  return own;
}

/** A process's peak memory and processor time so far. Linux only, and undefined once it has ended. */
function usageOf(pid) {
  try {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15).map(Number);
    const bytes = 1024 * /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
    return { bytes, seconds: (user + system) / 100 };
  } catch {
    return undefined;
  }
}

/** From `knowledge add` until no file is left to read. The index is asked directly, which takes nothing from the build. */
async function rutterBuild(box) {
  const usages = new Map();
  let looks = 0;
  function isRead() {
    if ([0, 20, 200].includes(looks++)) for (const pid of box.processes("indexer")) usages.set(pid, usages.get(pid));
    for (const [pid, usage] of usages) usages.set(pid, usageOf(pid) ?? usage);
    using db = new Database(join(box.state, "knowledge/index.db"));
    db.run("PRAGMA busy_timeout = 5000");
    return db.query("SELECT remaining FROM view").get()?.remaining === 0;
  }
  const ms = await timed(async () => {
    await box.json(["knowledge", "add", "all", "--path", ".", "--description", "All"]);
    await until(isRead, "the tree is read", 3_600_000);
  });
  await until(() => box.processes("indexer").length === 0, "the indexer has ended", 600_000);
  const total = (name) => usages.values().reduce((sum, usage) => sum + (usage?.[name] ?? 0), 0);
  return { ms, bytes: total("bytes"), seconds: total("seconds") };
}

/** Names of several words, and lines of comments, from files picked at random. */
function queriesIn(box, files) {
  const random = seeded(SEED);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const sample = (pattern) => {
    const found = [];
    for (let tries = 0; found.length < QUERIES && tries < 100 * QUERIES; tries++)
      found.push(...[pick(box.read(pick(files)).match(pattern) ?? [])].filter(Boolean));
    return found;
  };
  return {
    names: sample(/\b[a-z]{3,}(?:_[a-z]{3,}|[A-Z][a-z]{2,})+\b/g),
    words: sample(/(?<=(?:\/\/|#) )(?:[A-Za-z]+ ){5}[a-z]+/g),
  };
}

async function searchTimes(box, files) {
  await box.json(["service", "start"]).catch(() => undefined);
  await using mcp = await box.mcp();
  const rg = ripgrep();
  const spawned = (...command) => timed(() => Bun.spawnSync(command, { cwd: box.repo, env: box.env }));
  const viaMcp = (query) => timed(() => mcp.call("knowledge_search", { query }));
  const contenders = {
    ripgrep: (query) => spawned(rg, "-nF", "--", query, "."),
    MCP: viaMcp,
    CLI: (query) => spawned(BINARY, "knowledge", "search", "--", query),
  };
  const { names, words } = queriesIn(box, files);
  await interleaved([...names.splice(0, 5), ...words.splice(0, 5)], contenders);
  const row = {};
  for (const [kind, queries] of Object.entries({ name: names, words })) {
    const times = await interleaved(queries, contenders);
    for (const [name, own] of Object.entries(times)) {
      const against = name === "ripgrep" ? "" : `, ${(median(times.ripgrep) / median(own)).toFixed(1)}x`;
      row[`${kind}, ${name}`] = `${median(own).toFixed(1)} ms (p95 ${quantile(own, 0.95).toFixed(0)})${against}`;
    }
  }
  const edits = [];
  for (const [at, path] of files.slice(0, EDITS).entries()) {
    box.write(path, `${box.read(path)}\nzebra${at}\n`);
    await Bun.sleep(100);
    edits.push(await viaMcp(`zebra${at}`));
  }
  row["after an edit, MCP"] = `${median(edits).toFixed(1)} ms`;
  row.service = `${Math.round((await box.json(["service", "status"])).memory_bytes / 1e6)} MB`;
  return row;
}

async function measure(repo, files, withPeer) {
  await using box = new Sandbox({ model: false });
  for (const path of files) cpSync(join(repo, path), box.path(path));
  box.git("add", "--all", "--force");
  box.git("commit", "--quiet", "--message", "All");
  const shown = ({ ms, bytes, seconds }) =>
    `${(ms / 1000).toFixed(1)} s (${seconds.toFixed(1)} s of processor), ${Math.round(bytes / 1e6)} MB`;
  return {
    ...(withPeer && { "semble's index": shown(sembleBuild(box)) }),
    searchable: shown(await rutterBuild(box)),
    ...(await searchTimes(box, files)),
  };
}

/** `only` is `tenth` or `whole`. */
export async function searchSpeed(repo, { withPeer, only }) {
  const all = [...new Bun.Glob("**").scanSync(repo)].sort();
  const sizes = { tenth: all.filter((_, at) => at % 1000 < 100 || all.length < 1000), whole: all };
  for (const [name, files] of Object.entries(sizes)) {
    if (only && only !== name) continue;
    console.log(`${files.length} files (targets: searchable before semble's index; at 50,000 files 10x ripgrep)`);
    console.table(await measure(repo, files, withPeer));
  }
}
