import { Database } from "bun:sqlite";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { toolCall } from "./guarded-project.ts";
import { BINARY, DIST, ROOT, runProcess, Sandbox } from "./sandbox.ts";

export const SUM = "export const sum = (a, b) => a + b;\n";
export const BROKEN_SUM = SUM.replace("+", "-");
export const testsOf = (...bodies) =>
  `import { expect, test } from "bun:test";\nimport { sum } from "./sum.ts";\n${bodies.join("\n")}\n`;
export const ZERO = 'test("zero", () => expect(sum(1, 0)).toBe(1));';
export const ADDS = 'test("adds", () => expect(sum(1, 2)).toBe(3));';

const PROJECT = {
  "package.json": '{"packageManager": "bun@1", "scripts": {"test": "bun test"}}',
  "src/sum.ts": SUM,
  "src/sum.test.ts": testsOf(ZERO, ADDS),
};

/** A repository on a branch off main, with this machine's test runners on its PATH. By default it has one real check, `test`. */
export class CheckedProject extends Sandbox {
  constructor(files = {}, { bare = false, ...options } = {}) {
    const PATH = [DIST, dirname(process.execPath), join(ROOT, "node_modules/.bin"), process.env.PATH].join(":");
    const env = {
      PATH,
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
      GOCACHE: join(ROOT, ".cache/go"),
      ...options.env,
    };
    super({ model: false, ...options, env });
    for (const [file, text] of Object.entries({ ...(bare ? {} : PROJECT), ...files })) this.write(file, text);
    if (options.git === false) return;
    this.commit();
    this.git("branch", "--move", "--force", "main");
    this.git("switch", "--quiet", "--create", "work");
  }

  commit() {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", "Work");
  }

  /** The exit code, and the JSON. */
  async ask(args, options) {
    const { code, stdout, stderr } = await this.run(["--json", ...args], options);
    return { code, stderr, ...JSON.parse(stdout) };
  }

  async outcome(...args) {
    const { code, outcome } = await this.ask(["check", ...args]);
    return `${outcome} ${code}`;
  }

  async states(...args) {
    return Object.fromEntries((await this.ask(["report", ...args])).files.map(({ path, state }) => [path, state]));
  }

  fire(payload, binary = "guard") {
    return this.hook(
      { session_id: "s", ...payload },
      { binary: `${BINARY}-${binary}`, args: ["--components", "guards,evidence"] },
    );
  }

  /** An agent's shell call, hooks and all. The command is the test's own. */
  async shell(command, more = {}, input = {}) {
    const call = toolCall(this.repo, "Bash", { command, ...input }, { tool_use_id: crypto.randomUUID(), ...more });
    const before = await this.fire(call);
    const startedAt = Date.now();
    const { code, stdout } = await runProcess(["bash", "-c", `exec 2>&1\n${command}`], {
      cwd: call.cwd,
      env: { ...this.env, CLAUDE_CODE_SESSION_ID: call.session_id },
    });
    const ending =
      code === 0
        ? { hook_event_name: "PostToolUse", tool_response: { stdout } }
        : { hook_event_name: "PostToolUseFailure", error: `Exit code ${code}\n${stdout}` };
    const after = await this.fire({ ...call, ...ending, duration_ms: Date.now() - startedAt });
    return { code, stdout, context: before.context, told: after.context };
  }

  async edit(file, content, more) {
    const call = toolCall(this.repo, "Write", { file_path: this.path(file), content }, more);
    const { context } = await this.fire(call);
    this.write(file, content);
    await this.fire({ ...call, hook_event_name: "PostToolUse", tool_response: {} });
    return context;
  }

  async stop(more) {
    return (await this.fire({ hook_event_name: "Stop", ...more }, "hook")).output;
  }

  tamper(sql) {
    using db = new Database(join(this.state, "ledger.db"));
    db.run(`DROP TRIGGER IF EXISTS entry_is_kept; DROP TRIGGER IF EXISTS entry_is_fixed; ${sql}`);
  }
}

export const TRUSTED = { env: { RUTTER_TRUST: "1" } };
export const withChecks = (toml) => ({ ".rutter/config.toml": toml });
