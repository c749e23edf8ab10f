import { Database } from "bun:sqlite";
import { join } from "node:path";
import { CheckedProject } from "./checked-project.ts";
import { toolCall } from "./guarded-project.ts";
import { BINARY, runProcess } from "./sandbox.ts";

const FILES = { "api/a.ts": "one\n", "web/w.ts": "one\n", "docs/d.md": "one\n", ".gitignore": "dist/\n*.log\n" };

/** A repository on main with one real check, in which agents are told apart by their session. */
export class TeamProject extends CheckedProject {
  constructor(files = {}, options = {}) {
    super({ ...FILES, ...files }, options);
    Object.assign(this.env, { UV_OFFLINE: "1", npm_config_offline: "true", npm_config_update_notifier: "false" });
    if (options.git !== false) this.git("switch", "--quiet", "main");
  }

  /** A command, from a session's shell or with null from a terminal. */
  as(session, ...args) {
    return this.ask(args, { env: session ? { CLAUDE_CODE_SESSION_ID: session } : {} });
  }

  /** The test's own shell line, which must succeed. */
  async sh(line, cwd = this.repo) {
    const who = { NAME: "Test", EMAIL: "test@example.com" };
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(who).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    );
    const { code, stdout, stderr } = await runProcess(["sh", "-c", line], {
      cwd,
      env: { ...this.env, ...Object.fromEntries(identity) },
    });
    if (code !== 0) throw new Error(`${line} exited ${code}: ${stdout}${stderr}`);
    return stdout.trim();
  }

  async refusal(session, ...args) {
    return (await this.as(session, ...args)).error?.code;
  }

  create(id, ...flags) {
    return this.json(["task", "create", id, `Do ${id}`, ...flags]);
  }

  async start(session, id, scope, ...flags) {
    await this.create(id, "--scope", scope);
    const claimed = await this.as(session, "task", "claim", id, ...flags);
    if (claimed.error) throw new Error(claimed.error.message);
    return claimed.workspace;
  }

  commitIn(workspace, files) {
    for (const [file, text] of Object.entries(files)) this.write(join(workspace, file), text);
    this.git("-C", workspace, "add", "--all");
    this.git("-C", workspace, "commit", "--quiet", "--message", "Work");
  }

  /** Does a task in a worktree, and queues it. */
  async queue(session, id, scope, files) {
    const workspace = await this.start(session, id, scope, "--worktree");
    this.commitIn(workspace, files);
    await this.as(session, "task", "complete", id);
    await this.json(["task", "integrate", "enqueue", id]);
    return workspace;
  }

  async stateOf(id) {
    return (await this.json(["task", "show", id])).state;
  }

  async ready() {
    return (await this.json(["task", "ready"])).tasks.map(({ id }) => id);
  }

  event(session_id, hook_event_name, more, components = "tasks") {
    return this.hook({ session_id, hook_event_name, ...more }, { args: ["--components", components] });
  }

  /** The reason for a refusal, and any context. Nothing is run. */
  async call(session_id, tool, input, more) {
    const payload = toolCall(more?.cwd ?? this.repo, tool, input, { session_id, ...more });
    const { output, context } = await this.hook(payload, {
      binary: `${BINARY}-guard`,
      args: ["--components", "tasks"],
    });
    return { refused: output.hookSpecificOutput?.permissionDecisionReason, context };
  }

  /** Runs the test's own command between an agent's hooks, and gives what the agent is told after it. */
  async agentRuns(session, command, more) {
    const call = { tool_use_id: crypto.randomUUID(), ...more };
    const { refused } = await this.call(session, "Bash", { command }, call);
    if (refused) throw new Error(refused);
    await this.sh(`${command}; true`);
    return this.call(session, "Bash", { command }, { ...call, hook_event_name: "PostToolUse", tool_response: {} });
  }

  async mayEdit(session, file, more) {
    return !(await this.call(session, "Write", { file_path: this.path(file), content: "x" }, more)).refused;
  }

  /** As if that much time had gone by. */
  async age(ms) {
    using db = new Database(join(this.state, "tasks.db"));
    for (const table of ["task", "integration"])
      db.run(`UPDATE ${table} SET expires_at = expires_at - ? WHERE expires_at > 0`, [ms]);
  }
}

export const MINUTE = 60_000;
