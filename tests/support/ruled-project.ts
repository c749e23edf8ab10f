import { join } from "node:path";
import { judged, toolCall } from "./guarded-project.ts";
import { BINARY, runProcess, Sandbox } from "./sandbox.ts";

export const CONFIG = ".rutter/config.toml";

export const NO_CONSOLE = `
[guardrails.no-console]
check = "text-ban"
on = "src/"
pattern = 'console\\.log'
message = "Use the logger."
pass = "log()"
block = "console.log()"
`;

export const guardrail = (name, fields) => `\n[guardrails.${name}]\nmessage = "Do it the other way."\n${fields}\n`;

/** A repository with these rules and files committed. The built-in guards on edits and deletes are off, so that the project's own speak. */
export class RuledProject extends Sandbox {
  constructor(config, files = {}, options = {}) {
    super({ model: false, ...options });
    this.write(
      join(this.home, ".config/rutter/config.toml"),
      '[guard]\nedits = "off"\ndelete-work = "off"\ngit-discard = "off"\n',
    );
    for (const [file, text] of Object.entries({ [CONFIG]: config, "src/app.ts": "start();\n", ...files }))
      this.write(file, text);
    if (options.git === false) return;
    this.git("add", ".");
    this.git("commit", "--quiet", "--message", "Add files");
  }

  tool(name, input, more) {
    return judged(this, toolCall(this.repo, name, input, more));
  }

  /** Only judged. */
  command(command, more) {
    return this.tool("Bash", { command }, more);
  }

  put(file, content, more) {
    return this.tool("Write", { file_path: this.path(file), content }, more);
  }

  /** Fires the hook before a shell call, and gives the function that fires the one after. */
  async begin(command, more, input) {
    const call = toolCall(this.repo, "Bash", { command, ...input }, { tool_use_id: crypto.randomUUID(), ...more });
    const before = await judged(this, call);
    const end = (fields) =>
      this.hook(
        { ...call, hook_event_name: "PostToolUse", tool_response: {}, ...fields },
        { binary: `${BINARY}-guard` },
      );
    return Object.assign(end, before);
  }

  /** A whole shell call. The command is the test's own, and touches only this throwaway folder. */
  async shell(command, more) {
    const end = await this.begin(command, more);
    if (end.decision !== "pass") throw new Error(`Stopped beforehand: ${end.reason}`);
    const { code } = await runProcess(["sh", "-c", command], { cwd: more?.cwd ?? this.repo, env: this.committing() });
    return end(code === 0 ? {} : { hook_event_name: "PostToolUseFailure", error: `Exit code ${code}` });
  }

  /** A script of the project, which is not looked into before it runs. */
  script(text, more) {
    this.write("tools/run.sh", text);
    return this.shell("sh tools/run.sh", more);
  }

  async event(hook_event_name, more) {
    return this.hook({ hook_event_name, session_id: "s", ...more }, { args: ["--components", "guards"] });
  }

  committing(more) {
    const identity = { GIT_AUTHOR_NAME: "Test", GIT_AUTHOR_EMAIL: "test@example.com" };
    return { ...this.env, ...identity, GIT_COMMITTER_NAME: "Test", GIT_COMMITTER_EMAIL: "test@example.com", ...more };
  }

  /** Stages these files, null for a deletion, and tries to commit. */
  async commit(files, message = "fix: something", { args = ["-m", message], env } = {}) {
    for (const [file, text] of Object.entries(files)) {
      if (text === null) this.git("rm", "--quiet", "--", file);
      else this.git("add", "--force", "--", this.write(file, text));
    }
    const { code, stderr } = await runProcess(["git", "commit", "--quiet", ...args], {
      cwd: this.repo,
      env: this.committing(env),
    });
    return { isMade: code === 0, said: stderr };
  }

  exists(file) {
    return Bun.file(this.path(file)).exists();
  }
}

export const SUBAGENT = { agent_id: "a1", agent_type: "builder" };
export const AWS_KEY = ["AKIA", "Q74TJ2M5ZXW3PL6N"].join("");
