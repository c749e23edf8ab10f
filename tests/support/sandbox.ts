// A throwaway home and repository, and ways to drive the compiled binary in them.

import { Database } from "bun:sqlite";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { once } from "../../src/core/base/once.ts";
import { processLines } from "./processes.ts";
import { sharedBuild } from "./shared-build.ts";

export const ROOT = resolve(import.meta.dir, "../..");
export const DIST = join(ROOT, "dist");
export const BINARY = join(DIST, "rutter");
/** Shared by all tests, so that the model is fetched once. */
export const MODEL_CACHE = join(ROOT, ".cache/xdg");
/** What the preload adds to every sandbox's environment. The benchmarks go without. */
export const TEST_ENV = {};

export async function runProcess(command, { stdin, ...options }) {
  const input = stdin === undefined ? "ignore" : Buffer.from(stdin);
  const child = Bun.spawn(command, { ...options, stdin: input, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

/** The limit only names what hangs, so it is far beyond what a busy machine needs. */
export async function until(condition, what, limitMs = 120_000) {
  for (const giveUpAt = Date.now() + limitMs; Date.now() < giveUpAt; await Bun.sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting until ${what}`);
}

export class Sandbox {
  /** With `model: false` the cache is empty. Either way nothing is fetched. Only with `upkeep` is a daily copy started, which would race with a test that edits the state. */
  constructor({ model = true, upkeep = false, git = true, name = "repo", env = {}, under = tmpdir() } = {}) {
    this.base = realpathSync(mkdtempSync(join(under, "rutter-test-")));
    this.home = join(this.base, "home");
    this.repo = join(this.base, name);
    this.state = join(this.repo, git ? ".git/rutter" : ".rutter/state");
    this.env = {
      PATH: [dirname(Bun.which("git")), "/usr/bin", "/bin"].join(":"),
      HOME: this.home,
      HF_HUB_OFFLINE: "1",
      ...(model && { XDG_CACHE_HOME: MODEL_CACHE }),
      ...(!upkeep && { RUTTER_NO_UPKEEP: "1" }),
      // So that the whole suite can be run on reftable repositories.
      ...(process.env.GIT_DEFAULT_REF_FORMAT && { GIT_DEFAULT_REF_FORMAT: process.env.GIT_DEFAULT_REF_FORMAT }),
      ...TEST_ENV,
      ...env,
    };
    for (const dir of [this.home, this.repo]) mkdirSync(dir);
    if (!git) return;
    this.git("init", "--quiet");
    this.git("commit", "--quiet", "--allow-empty", "--message", "Start");
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    // Otherwise each commit starts a second git.
    const noUpkeep = ["-c", "maintenance.auto=false"];
    const result = Bun.spawnSync(["git", ...identity, ...noUpkeep, ...args], { cwd: this.repo, env: this.env });
    if (!result.success) throw new Error(`git ${args.join(" ")}: ${result.stderr}`);
    return result.stdout.toString();
  }

  path(file) {
    return resolve(this.repo, file);
  }

  write(file, content) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content);
    return this.path(file);
  }

  read(file) {
    return readFileSync(this.path(file), "utf8");
  }

  run(args, { binary = BINARY, cwd = this.repo, env, stdin } = {}) {
    return runProcess([binary, ...args], { cwd, env: { ...this.env, ...env }, stdin });
  }

  /** The parsed result of a command that must succeed. */
  async json(args, options) {
    const { code, stdout, stderr } = await this.run(["--json", ...args], options);
    if (code !== 0) throw new Error(`rutter ${args.join(" ").slice(0, 200)} exited ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  async remember(gist, content = "More detail.") {
    return (await this.json(["memory", "remember", "--gist", gist, "--content", "-"], { stdin: content })).id;
  }

  async search(query, ...flags) {
    return (await this.json(["memory", "search", ...flags, "--", query])).results;
  }

  import(records) {
    return this.json(["memory", "import", "-"], { stdin: records.map((record) => JSON.stringify(record)).join("\n") });
  }

  /** Fires `rutter-hook`, which must exit 0 and stay off standard error whatever it is given. */
  async hook(payload, options) {
    const isRaw = typeof payload === "string" || payload instanceof Uint8Array;
    const stdin = isRaw ? payload : JSON.stringify({ session_id: crypto.randomUUID(), cwd: this.repo, ...payload });
    const { code, stdout, stderr } = await this.run(options?.args ?? [], {
      binary: `${BINARY}-hook`,
      stdin,
      ...options,
    });
    if (code !== 0 || stderr) throw new Error(`The hook exited ${code}: ${stderr}`);
    const output = stdout ? JSON.parse(stdout) : {};
    return { output, context: output.hookSpecificOutput?.additionalContext ?? "", notice: output.systemMessage };
  }

  /** Fires a tool event as an install of memory does. */
  async toolHook(hook_event_name, tool_name, tool_input, more) {
    const payload = { hook_event_name, tool_name, tool_input, session_id: "s", ...more };
    return (await this.hook(payload, { binary: `${BINARY}-guard`, args: ["--components", "memory"] })).context;
  }

  async push(prompt, payload, options) {
    return (await this.hook({ hook_event_name: "UserPromptSubmit", prompt, ...payload }, options)).context;
  }

  async mcp({ command = `${BINARY}-mcp`, args = [], env } = {}) {
    const client = new Client({ name: "test", version: "0" });
    await client.connect(
      new StdioClientTransport({ command, args, cwd: this.repo, env: { ...this.env, ...env }, stderr: "ignore" }),
    );
    return {
      client,
      async call(name, input, _meta) {
        const result = await client.callTool({ name, arguments: input, _meta });
        return { ...result, text: result.content.map(({ text }) => text).join("\n") };
      },
      [Symbol.asyncDispose]: () => client.close(),
    };
  }

  /** Every row of the journal and of its texts, as one text. */
  journal() {
    using db = new Database(join(this.state, "sessions.db"));
    return JSON.stringify(["journal", "journal_text"].map((table) => db.query(`SELECT * FROM ${table}`).all()));
  }

  /** The ids of the live processes in a role that were started for a project in this sandbox. */
  processes(role = "(service|indexer)") {
    const lines = processLines();
    const pattern = new RegExp(`^\\s*\\d+ rutter-${role} `);
    return lines
      .filter((line) => pattern.test(line) && line.includes(this.base))
      .map((line) => Number.parseInt(line, 10));
  }

  async [Symbol.asyncDispose]() {
    await until(() => {
      const left = this.processes();
      for (const pid of left) Bun.spawnSync(["kill", String(pid)]);
      return left.length === 0;
    }, "the sandbox's processes have ended");
    rmSync(this.base, { recursive: true, force: true });
  }
}

export const idsIn = (text) => [...text.matchAll(/\[([a-z][a-z\d]{7})\]/g)].map(([, id]) => id);

/** Fetches the model into the shared cache, with this process's own network settings. */
export async function primeModelCache() {
  await using box = new Sandbox();
  const env = { ...process.env, HOME: box.home, XDG_CACHE_HOME: MODEL_CACHE };
  const { stdout, stderr } = await runProcess([BINARY, "init", "--json"], { cwd: box.repo, env });
  const { text_only } = JSON.parse(stdout);
  if (text_only !== null) throw new Error(`The tests need the real model. ${text_only ?? stderr}`);
}

/** A build of the same source that calls itself 99.0.0. It is bytecode, as other platforms' are, which is quicker to make. */
export const nextVersion = once(async () => {
  const folder = join(ROOT, ".cache/next-version");
  await sharedBuild(folder, ["build/compile.ts", folder, "99.0.0"], { RUTTER_BYTECODE: "1" });
  return join(folder, "rutter");
});
