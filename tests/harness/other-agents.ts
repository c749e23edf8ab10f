// Runs the project's own copies of Codex and Gemini CLI: empty environment, the sandbox's home, a dummy key, a scripted model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runProcess } from "../support/sandbox.ts";

/** `framesOf` gives the events that make up one reply. */
function serve(path, replies, framesOf) {
  const [left, requests] = [[...replies], []];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (!request.url.includes(path)) return new Response("", { status: 404 });
      requests.push(await request.json());
      const next = left.shift() ?? { text: "Done." };
      const frames = framesOf(typeof next === "function" ? await next(requests.at(-1)) : next, crypto.randomUUID());
      const body = frames.map(
        (frame) => `${frame.type ? `event: ${frame.type}\n` : ""}data: ${JSON.stringify(frame)}\n\n`,
      );
      return new Response(body.join(""), { headers: { "content-type": "text/event-stream" } });
    },
  });
  return { url: `http://127.0.0.1:${server.port}`, requests, [Symbol.dispose]: () => server.stop(true) };
}

async function run(box, script, args, env) {
  // The run is too short to repay the optimiser.
  const { code, stdout, stderr } = await runProcess(
    [Bun.which("node"), "--no-opt", join(ROOT, "node_modules", script), ...args],
    {
      cwd: box.repo,
      env: { ...box.env, ...env },
    },
  );
  if (code !== 0) throw new Error(`${script} exited ${code}: ${stderr}${stdout}`);
}

function codexItem({ text, shell, tool, mcp, input, write, patch }, id) {
  const call = (name, values) => ({ type: "function_call", call_id: id, name, arguments: JSON.stringify(values) });
  if (shell) return call("exec_command", { cmd: shell });
  if (tool) return call(tool, input);
  if (mcp) return { ...call(mcp, input), namespace: "mcp__rutter" };
  if (text) return { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  const body = patch ?? `*** Add File: ${write}\n+${input}`;
  return {
    type: "custom_tool_call",
    call_id: id,
    name: "apply_patch",
    input: `*** Begin Patch\n${body}\n*** End Patch\n`,
  };
}

/** A reply is `{text}`, `{shell}`, `{mcp, input}` or `{write, input}`. Returns the requests that the model was sent. */
export async function codex(box, prompt, replies, sandbox = "danger-full-access") {
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  using model = serve("/v1/responses", replies, (reply, id) => [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: codexItem(reply, id) },
    { type: "response.completed", response: { id, usage } },
  ]);
  const settings = {
    model: "gpt-5.5",
    model_provider: "mock",
    approval_policy: "never",
    check_for_update_on_startup: false,
    "analytics.enabled": false,
    "features.plugins": false,
    "model_providers.mock.name": "mock",
    "model_providers.mock.base_url": `${model.url}/v1`,
    "model_providers.mock.env_key": "MOCK_KEY",
    "model_providers.mock.wire_api": "responses",
  };
  const path = join(box.home, ".codex/config.toml");
  const config = existsSync(path) ? box.read(path) : "";
  if (!config.includes("trust_level"))
    box.write(path, `${config}\n[projects.${JSON.stringify(box.repo)}]\ntrust_level = "trusted"\n`);
  // Its commands run in a login shell.
  box.write(join(box.home, ".profile"), `export PATH="${box.env.PATH}"\n`);
  const flags = Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
  await run(
    box,
    "@openai/codex/bin/codex.js",
    ["exec", "--json", "-s", sandbox, "--dangerously-bypass-hook-trust", ...flags, prompt],
    { MOCK_KEY: "dummy" },
  );
  return model.requests.map(({ input }) => JSON.stringify(input));
}

function geminiPart({ text, shell, mcp, input, write }) {
  if (text) return { text };
  if (shell) return { functionCall: { name: "run_shell_command", args: { command: shell } } };
  return {
    functionCall: mcp
      ? { name: `mcp_rutter_${mcp}`, args: input }
      : { name: "write_file", args: { file_path: write, content: `${input}\n` } },
  };
}

export async function gemini(box, prompt, replies, mode = "yolo") {
  using model = serve(":streamGenerateContent", replies, (reply) => [
    {
      candidates: [{ content: { role: "model", parts: [geminiPart(reply)] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
    },
  ]);
  const path = join(box.home, ".gemini/settings.json");
  const settings = {
    ...(existsSync(path) && JSON.parse(box.read(path))),
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false },
  };
  box.write(path, JSON.stringify(settings));
  await run(
    box,
    "@google/gemini-cli/bundle/gemini.js",
    ["-m", "gemini-2.5-pro", "-o", "stream-json", "--approval-mode", mode, "-p", prompt],
    {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: model.url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
  );
  return model.requests.map(({ contents }) => JSON.stringify(contents));
}
