import { BINARY, idsIn, Sandbox, until } from "../support/sandbox.ts";

/** Rutter holding these memories, in the same shape as a peer. */
export async function rutterWith(memories, { model = true } = {}) {
  const box = new Sandbox({ model });
  const startedAt = performance.now();
  await box.import(memories);
  const importMs = performance.now() - startedAt;
  const exported = Bun.JSONL.parse((await box.run(["memory", "export"])).stdout);
  const keys = new Map(exported.map(({ id, key }) => [id, key]));
  const keysIn = (text) => idsIn(text).map((id) => keys.get(id));
  if (model) await box.json(["service", "start"]);
  const mcp = await box.mcp();

  return {
    box,
    mcp,
    importMs,
    hook: [`${BINARY}-hook`],
    server: [`${BINARY}-mcp`],
    session: () => crypto.randomUUID(),
    pushedKeys: keysIn,
    search: async (query) => keysIn((await mcp.call("memory_search", { query, limit: 10 })).text),
    async stop() {
      await until(
        async () => (await box.json(["service", "stop"])) && box.processes().length === 0,
        "the service has ended",
      );
    },
    async [Symbol.asyncDispose]() {
      await mcp[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
    },
  };
}

/** One whole hook process, as a harness runs it. */
export function pushTo({ box, hook, session }, prompt) {
  const payload = { hook_event_name: "UserPromptSubmit", session_id: session(), cwd: box.repo, prompt };
  const stdin = Buffer.from(JSON.stringify(payload));
  const startedAt = performance.now();
  const { stdout } = Bun.spawnSync(hook, { cwd: box.repo, env: box.env, stdin });
  return { ms: performance.now() - startedAt, output: stdout.toString() };
}

export async function answersOf(tool, prompts) {
  const answers = [];
  for (const prompt of prompts) {
    const pushed = tool.pushedKeys(pushTo(tool, prompt.text).output);
    answers.push({ prompt, pushed, found: await tool.search(prompt.text) });
  }
  return answers;
}
