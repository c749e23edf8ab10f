// A project with guards installed, and an agent whose calls run between their hooks.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { toolCall } from "./guarded-project.ts";
import { BINARY, runProcess, Sandbox } from "./sandbox.ts";

const IDENTITY = { NAME: "Test", EMAIL: "test@example.com" };
const GIT_USER = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => Object.entries(IDENTITY).map(([key, to]) => [`GIT_${role}_${key}`, to])),
);

export class KeptProject extends Sandbox {
  static async with(committed, { config = "", service = false, ...options } = {}) {
    const box = new KeptProject({ model: service, env: GIT_USER, ...options });
    box.write(`${box.home}/.config/rutter/config.toml`, `[service]\nenabled = ${service}\n${config}`);
    for (const [file, text] of Object.entries(committed)) box.write(file, text);
    if (options.git !== false) {
      box.git("add", "--all");
      box.git("commit", "--quiet", "--allow-empty", "--message", "Add files");
    }
    await box.json(["install", "--components", "guards"]);
    if (service) await box.json(["service", "start"]);
    return box;
  }

  fire(payload) {
    return this.hook({ session_id: "s", ...payload }, { binary: `${BINARY}-guard`, args: ["--components", "guards"] });
  }

  callOf(command, more) {
    return toolCall(this.repo, "Bash", { command, ...more }, { tool_use_id: crypto.randomUUID() });
  }

  end(call) {
    return this.fire({ ...call, hook_event_name: "PostToolUse", tool_response: { stdout: "", stderr: "" } });
  }

  async sh(script) {
    const { code, stderr } = await runProcess(["sh", "-ec", script], { cwd: this.repo, env: this.env });
    if (code !== 0) throw new Error(`${script}: ${stderr}`);
  }

  /** The hooks see `command`, which may hide `script`. Gives what is said after the call. */
  async agent(command, script = command) {
    const call = this.callOf(command);
    await this.fire(call);
    await this.sh(script);
    return this.end(call);
  }

  async entries(...flags) {
    return (await this.json(["undo", "list", ...flags])).entries;
  }

  /** Each file's mode and bytes, or its link's target. */
  files(folder = "") {
    const found = {};
    for (const name of readdirSync(this.path(folder)).filter((one) => one !== ".git" && one !== ".claude")) {
      const [path, stats] = [folder + name, lstatSync(this.path(folder + name))];
      if (stats.isDirectory()) Object.assign(found, this.files(`${path}/`));
      else if (stats.isSymbolicLink()) found[path] = `-> ${readlinkSync(this.path(path))}`;
      else found[path] = `${stats.mode.toString(8)} ${Bun.hash(readFileSync(this.path(path)))}`;
    }
    return found;
  }
}
