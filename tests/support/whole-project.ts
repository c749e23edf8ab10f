import { Database } from "bun:sqlite";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { readBytes } from "../../src/core/base/files.ts";
import { toolCall } from "./guarded-project.ts";
import { ABOUT_DATABASE, LESSONS } from "./lessons.ts";
import { BINARY, Sandbox, until } from "./sandbox.ts";

export const DATABASES = ["memory.db", "knowledge.db", "ledger.db", "tasks.db"];
export const ALL = ["--components", "all"];

/** A project that uses every component. */
export class WholeProject extends Sandbox {
  constructor({ settings = "", ...options } = {}) {
    super({ model: false, ...options });
    this.backups = join(this.home, ".local/state/rutter/backups");
    this.write(join(this.home, ".config/rutter/config.toml"), settings);
    this.write("docs/runbook.md", "# Runbook\n\nRotate the signing key every spring.\n");
    this.write("src/app.ts", "start();\n");
    this.git("add", ".");
    this.git("commit", "--quiet", "--message", "Add files");
  }

  /** Puts something in each database. */
  static async stocked(options) {
    const box = new WholeProject(options);
    await box.import(LESSONS);
    await Promise.all([
      box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Runbooks"]),
      box.json(["check", "--", "echo", "a first run"]),
      box.json(["task", "create", "first", "--title", "The first task", "--scope", "lib/"]),
    ]);
    await box.settled();
    return box;
  }

  settled() {
    return until(() => this.processes("indexer").length === 0, "the indexers have ended");
  }

  /** All that a person could miss, as the commands give it. */
  async contents(options) {
    const [memories, corpora, ledger, tasks] = await Promise.all([
      this.run(["memory", "export"], options),
      this.json(["knowledge", "list"], options),
      this.json(["ledger", "log", "--kind", "run", "--limit", "1000000"], options),
      this.json(["task", "list"], options),
    ]);
    return {
      memories: Bun.JSONL.parse(memories.stdout),
      corpora: corpora.knowledge_bases.map(({ name, description }) => [name, description]),
      runs: ledger.entries,
      tasks: tasks.tasks,
    };
  }

  /** From here on the project is a new clone, and the old one is out of reach. */
  reclone(...flags) {
    const old = `${this.repo}-${crypto.randomUUID()}`;
    this.git("clone", "--quiet", ...flags, `file://${this.repo}`, `${old}-new`);
    renameSync(this.repo, old);
    renameSync(`${old}-new`, this.repo);
  }

  /** The files under the test's folder that hold a text. */
  filesHolding(text) {
    const files = [...new Bun.Glob("**").scanSync({ cwd: this.base, dot: true, absolute: true })];
    // A background job may close a database meanwhile, which deletes its `-wal` file.
    return files.filter((path) => readBytes(path, Infinity)?.includes(text));
  }

  sql(file, sql) {
    using db = new Database(join(this.state, file));
    db.run("PRAGMA busy_timeout = 10000");
    return db.query(sql).values();
  }

  /** Fires every hook of one turn. `wrap` turns a role's arguments into the options that run it. */
  async turn(wrap = (args) => ({ binary: BINARY, args })) {
    const session_id = crypto.randomUUID();
    const fire = (role, payload) => this.hook({ ...payload, session_id }, wrap([role, ...ALL]));
    const call = (name, input, more) => fire("guard", toolCall(this.repo, name, input, { tool_use_id: "c", ...more }));
    const write = { file_path: this.path("src/app.ts"), content: "start(1);\n" };
    const start = await fire("hook", { hook_event_name: "SessionStart", source: "startup" });
    const prompt = await fire("hook", { hook_event_name: "UserPromptSubmit", prompt: ABOUT_DATABASE });
    const danger = await call("Bash", { command: "git push --force" });
    const harmless = [
      await call("Write", write),
      await call("Write", write, { hook_event_name: "PostToolUse", tool_response: {} }),
      await call("Bash", { command: "make" }, { hook_event_name: "PostToolUseFailure", error: "Exit code 2\nno rule" }),
      await fire("hook", { hook_event_name: "Stop" }),
      await fire("hook", { hook_event_name: "SessionEnd" }),
    ];
    const stopOf = ({ output }) => output.hookSpecificOutput?.permissionDecision ?? output.decision;
    return {
      opening: start.context,
      notice: start.notice,
      pushed: prompt.context,
      stops: [danger, ...harmless].flatMap((one) => stopOf(one) ?? []),
    };
  }
}
