import { expect } from "bun:test";

/** Installs into the project, records a lesson, and has the hook that was installed push it. Returns that hook. */
export async function doesMainJob(box, binary) {
  await box.json(["install", "--harness", "claude-code"], { binary });
  const gist = "Database migrations hang when the connection pool is exhausted";
  await box.json(["memory", "remember", gist, "Close idle connections first."], { binary });
  await box.json(["service", "start"], { binary });
  const [hook] = JSON.parse(box.read(".claude/settings.local.json")).hooks.UserPromptSubmit[0].hooks;
  const pushes = async () => {
    const payload = {
      hook_event_name: "UserPromptSubmit",
      session_id: crypto.randomUUID(),
      cwd: box.repo,
      prompt: "why do the database migrations hang with the connection pool exhausted?",
    };
    const [program, ...args] = hook.args ? [hook.command, ...hook.args] : ["/bin/sh", "-c", hook.command];
    expect((await box.run(args, { binary: program, stdin: JSON.stringify(payload) })).stdout).toContain(gist);
  };
  await pushes();
  return { command: hook.command, pushes };
}
