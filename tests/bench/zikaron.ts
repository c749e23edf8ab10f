// Installs zikaron into an ignored folder, and runs it on the float weights of Rutter's model.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DEFAULT_MODEL, PROFILES } from "../../src/core/retrieval/profiles.ts";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";

export const PEERS = join(ROOT, ".cache/peers");
const PREFIX = join(PEERS, "zikaron");
const MODELS = join(PEERS, "fastembed");
const VERSION = "0.4.0";

export const program = (name) => join(PREFIX, "bin", name);

export function must(...command) {
  if (!Bun.spawnSync(command, { stdout: "ignore", stderr: "inherit" }).success)
    throw new Error(`${command.join(" ")} failed`);
}

function createPython(prefix) {
  const isFit = "import sys, sqlite3; assert sys.version_info >= (3, 12); sqlite3.Connection.enable_load_extension";
  const python = ["python3.13", "python3.12", "python3"].find(
    (name) => Bun.which(name) && Bun.spawnSync([name, "-c", isFit]).success,
  );
  if (python) must(python, "-m", "venv", prefix);
  else if (Bun.which("micromamba"))
    must("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "python=3.12", "pip");
  else
    throw new Error("The peers need Python 3.12 or later whose SQLite loads extensions, or micromamba to install one.");
}

/** The program of a package from PyPI, in an environment of its own. */
export function pythonPeer(name, version, ...constraints) {
  const prefix = join(PEERS, name);
  const [python, binary] = ["python", name].map((one) => join(prefix, "bin", one));
  if (existsSync(binary)) return binary;
  console.error(`Installing ${name} ${version} into ${prefix}`);
  if (!existsSync(python)) createPython(prefix);
  must(python, "-m", "pip", "install", "--quiet", `${name}==${version}`, ...constraints);
  return binary;
}

export async function installZikaron() {
  pythonPeer("zikaron", VERSION);
  const { repository, revision } = PROFILES[DEFAULT_MODEL];
  const model = join(MODELS, "models--qdrant--all-MiniLM-L6-v2-onnx");
  for (const file of [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "onnx/model.onnx",
  ]) {
    const path = join(model, "snapshots", revision, basename(file));
    if (existsSync(path)) continue;
    const response = await fetch(`https://huggingface.co/${repository}/resolve/${revision}/${file}`);
    if (!response.ok) throw new Error(`${file}: status ${response.status}`);
    await Bun.write(path, await response.bytes());
  }
  await Bun.write(join(model, "refs/main"), revision);
}

function isRunning(pid) {
  return /^[^Z]/.test(
    Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)])
      .stdout.toString()
      .trim(),
  );
}

export async function zikaronWith(memories) {
  const box = new Sandbox();
  const runtime = join(box.base, "run");
  for (const dir of [runtime, box.path(".zikaron")]) mkdirSync(dir, { mode: 0o700 });
  Object.assign(box.env, {
    FASTEMBED_CACHE_PATH: MODELS,
    ORT_DISABLE_TELEMETRY: "1",
    CLAUDECODE: "1",
    CLAUDE_PROJECT_DIR: box.repo,
    CLAUDE_CODE_SESSION_ID: "s1",
    XDG_RUNTIME_DIR: runtime,
  });
  const settings = [
    'embed_model = "sentence-transformers/all-MiniLM-L6-v2"',
    "embed_dim = 384",
    'embed_prefix_query = ""',
  ];
  box.write(".zikaron/config.toml", `[embedding]\n${settings.join("\n")}\n`);
  await box.run(["init"], { binary: program("zikaron") });

  const server = [program("zikaron-mcp"), "--mode", "primary"];
  const mcp = await box.mcp({ command: server[0], args: server.slice(1) });
  const call = async (tool, input) => (await mcp.call(`zikaron_memory_${tool}`, input)).text;
  const ids = new Map();
  for (const { key, gist, content } of memories)
    ids.set(key, JSON.parse(await call("remember", { gist, content })).uuid);
  for (const { key, superseded_by } of memories.filter((memory) => memory.superseded_by)) {
    await call("retire", { uuid: ids.get(key), version: 1, superseded_by: ids.get(superseded_by) });
  }
  const keys = new Map([...ids].map(([key, id]) => [id, key]));
  const keysAt = (text, pattern) => [...text.matchAll(pattern)].map(([, id]) => keys.get(id));

  async function stop() {
    const folder = join(runtime, "zikaron");
    for (const file of readdirSync(folder).filter((name) => name.endsWith(".service"))) {
      const pid = Number(/\d+/.exec(readFileSync(join(folder, file), "utf8")));
      if (isRunning(pid)) process.kill(pid);
      await until(() => !isRunning(pid), "zikaron's service has ended");
    }
  }

  return {
    box,
    mcp,
    hook: [program("zikaron-hook")],
    server,
    // Its hook answers only the session that its environment names.
    session: () => "s1",
    pushedKeys: (output) => keysAt(output, /^\d+\. \[([\da-f-]{36})\]/gm),
    search: async (query) => keysAt(await call("search", { query, limit: 10 }), /"uuid": ?"([\da-f-]{36})"/g),
    stop,
    async [Symbol.asyncDispose]() {
      await mcp[Symbol.asyncDispose]();
      await stop();
      await box[Symbol.asyncDispose]();
    },
  };
}
