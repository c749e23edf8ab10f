// Runs the project's own copies of the other agents: empty environment, the sandbox's home, a dummy key, a scripted model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runProcess, until } from "../support/sandbox.ts";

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

const MACHINE = `${process.platform}-${process.arch}`;
const installed = (path) => join(ROOT, "node_modules", path);
const PROGRAMS = { opencode: installed(`opencode-${MACHINE}/bin/opencode`) };
// The run is too short to repay the optimiser.
const withNode = (script) => [Bun.which("node"), "--no-opt", installed(script)];

async function run(box, program, args, env) {
  const { code, stdout, stderr } = await runProcess([...program, ...args], {
    cwd: box.repo,
    env: { ...box.env, ...env },
  });
  if (code !== 0) throw new Error(`${program.at(-1)} exited ${code}: ${stderr}${stdout}`);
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
    withNode("@openai/codex/bin/codex.js"),
    ["exec", "--json", "-s", sandbox, "--dangerously-bypass-hook-trust", ...flags, prompt],
    { MOCK_KEY: "dummy" },
  );
  return model.requests.map(({ input }) => JSON.stringify(input));
}

function geminiPart({ text, shell, tool, mcp, input, write }) {
  if (text) return { text };
  if (tool) return { functionCall: { name: tool, args: input } };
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
    withNode("@google/gemini-cli/bundle/gemini.js"),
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

/** OpenAI's chat completions. `callOf` gives the name and the arguments of the agent's own tool for a reply. */
function serveChat(replies, callOf) {
  return serve("/chat/completions", replies, (reply, id) => {
    const [name, values] = reply.text ? [] : reply.tool ? [reply.tool, reply.input] : callOf(reply);
    const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(values) } };
    const chunk = (choice) => ({ id, object: "chat.completion.chunk", model: "scripted", choices: [choice] });
    return [
      chunk({ index: 0, delta: { role: "assistant", ...(name ? { tool_calls: [call] } : { content: reply.text }) } }),
      {
        ...chunk({ index: 0, delta: {}, finish_reason: name ? "tool_calls" : "stop" }),
        usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
      },
    ];
  });
}

const chatsOf = ({ requests }) => requests.map(({ messages }) => JSON.stringify(messages));

export async function copilot(box, prompt, replies, flags = ["--allow-all"]) {
  using model = serveChat(replies, ({ shell, mcp, input, write }) =>
    shell
      ? ["bash", { command: shell, description: "Run it", initial_wait: 120 }]
      : mcp
        ? [`rutter-${mcp}`, input]
        : ["create", { path: box.path(write), file_text: `${input}\n` }],
  );
  box.write(join(box.home, ".copilot/config.json"), JSON.stringify({ trustedFolders: [box.repo] }));
  await run(box, [installed(`@github/copilot-${MACHINE}/copilot`)], ["-p", prompt, ...flags], {
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_MODEL: "scripted",
    // It unpacks itself there, once for all tests.
    COPILOT_CACHE_HOME: join(ROOT, ".cache/copilot"),
  });
  return chatsOf(model);
}

/** `run` ends with its first turn. With `isServed` it is run as its own interface runs it, until the script is used up. */
export async function opencode(box, prompt, replies, isServed = false) {
  using model = serveChat(replies, ({ shell, mcp, input, write }) =>
    shell
      ? ["bash", { command: shell, description: "Run it" }]
      : mcp
        ? [`rutter_${mcp}`, input]
        : ["write", { filePath: box.path(write), content: `${input}\n` }],
  );
  const options = { baseURL: `${model.url}/v1`, apiKey: "dummy" };
  const settings = {
    model: "mock/scripted",
    enabled_providers: ["mock"],
    provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {} } } },
    share: "disabled",
    snapshot: false,
    formatter: false,
    lsp: false,
  };
  const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
  const env = {
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "true"])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
    // It would fetch its plugins' types into each of its folders.
    npm_config_offline: "true",
  };
  // With a title, it asks the model for none.
  if (isServed) await serveOpencode(box, env, prompt, () => model.requests.length > replies.length);
  else await run(box, [PROGRAMS.opencode], ["run", "--title", "Test", ...prompt.split(" ")], env);
  return chatsOf(model);
}

async function serveOpencode(box, env, text, isUsedUp) {
  await using server = Bun.spawn([PROGRAMS.opencode, "serve", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: box.repo,
    env: { ...box.env, ...env },
  });
  let [printed, url] = [""];
  for await (const bytes of server.stdout) {
    printed += Buffer.from(bytes);
    [url] = /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(printed) ?? [];
    if (url) break;
  }
  const ask = async (path, body) =>
    (
      await fetch(
        url + path,
        body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) },
      )
    ).json();
  const { id } = await ask("/session", { title: "Test" });
  await ask(`/session/${id}/message`, { parts: [{ type: "text", text }] });
  await until(async () => isUsedUp() && !(await ask("/session/status"))[id], "opencode has used up its script");
  await ask("/instance/dispose", {});
}

export async function pi(box, prompt, replies) {
  using model = serveChat(replies, ({ shell, mcp, input, write }) =>
    shell
      ? ["bash", { command: shell }]
      : mcp
        ? [`mcp__rutter__${mcp}`, input]
        : ["write", { path: write, content: `${input}\n` }],
  );
  const mock = { baseUrl: `${model.url}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "scripted" }] };
  box.write(join(box.home, ".pi/agent/models.json"), JSON.stringify({ providers: { mock } }));
  // It needs a later Node than the others do, and runs on Bun too.
  await run(
    box,
    [process.execPath, installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")],
    ["--approve", "--model", "mock/scripted", "-p", prompt],
    { PI_OFFLINE: "1", PI_TELEMETRY: "0" },
  );
  return chatsOf(model);
}
