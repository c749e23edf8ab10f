// Runs the project's own copies of the other agents: empty environment, the sandbox's home, a dummy key, a scripted model.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runProcess, until } from "../support/sandbox.ts";

/** A reply `{subagent, replies}` starts one, which makes those replies. `around` gives the agent's own way to do that. */
const withSubagents = (replies, around) =>
  replies.flatMap((reply) => (reply.subagent ? around(reply.subagent, reply.replies) : reply));

/** `framesOf` gives the events that make up one reply. Only Codex's subagents run beside their parent, and need a queue. */
function serve(path, replies, framesOf, subagentReplies = []) {
  const [left, requests] = [[...replies], []];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (!request.url.includes(path)) return new Response("", { status: 404 });
      const asked = await request.json();
      requests.push(asked);
      const next = (request.headers.has("x-openai-subagent") ? subagentReplies : left).shift() ?? { text: "Done." };
      const frames = framesOf(typeof next === "function" ? await next(asked) : next, crypto.randomUUID());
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
const OPENCODE = installed(`opencode-${MACHINE}/bin/opencode`);
// The run is too short to repay the optimiser.
const withNode = (script) => [Bun.which("node"), "--no-opt", installed(script)];

async function run(box, program, args, env) {
  const { code, stdout, stderr } = await runProcess([...program, ...args], {
    cwd: box.repo,
    env: { ...box.env, ...env },
  });
  if (code !== 0) throw new Error(`${program.at(-1)} exited ${code}: ${stderr}${stdout}`);
}

function codexItem({ text, shell, tool, namespace, mcp, server = "rutter", input, read, write, patch }, id) {
  const call = (name, values) => ({ type: "function_call", call_id: id, name, arguments: JSON.stringify(values) });
  if (shell || read) return call("exec_command", { cmd: shell ?? `cat ${read}` });
  if (tool) return { ...call(tool, input), namespace };
  if (mcp) return { ...call(mcp, input), namespace: `mcp__${server.replace("-", "_")}` };
  if (text) return { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
  const body = patch ?? `*** Add File: ${write}\n+${input}`;
  return {
    type: "custom_tool_call",
    call_id: id,
    name: "apply_patch",
    input: `*** Begin Patch\n${body}\n*** End Patch\n`,
  };
}

/** A reply is `{text}`, `{shell}`, `{mcp, server, input}`, `{read}` or `{write, input}`. Returns the requests that the model was sent. */
export async function codex(box, prompt, replies, sandbox = "danger-full-access") {
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  const namespace = "multi_agent_v1";
  const script = withSubagents(replies, (agent_type) => [
    { tool: "spawn_agent", namespace, input: { agent_type, message: "Go." } },
    ({ input }) => ({
      tool: "wait_agent",
      namespace,
      input: { targets: [JSON.parse(input.findLast(({ output }) => output).output).agent_id] },
    }),
  ]);
  const framesOf = (reply, id) => [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: codexItem(reply, id) },
    { type: "response.completed", response: { id, usage } },
  ];
  using model = serve(
    "/v1/responses",
    script,
    framesOf,
    replies.flatMap((reply) => reply.replies ?? []),
  );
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

function geminiPart({ text, shell, tool, mcp, server = "rutter", input, read, write }) {
  if (text) return { text };
  if (tool) return { functionCall: { name: tool, args: input } };
  if (read) return { functionCall: { name: "read_file", args: { file_path: read } } };
  if (shell) return { functionCall: { name: "run_shell_command", args: { command: shell } } };
  return {
    functionCall: mcp
      ? { name: `mcp_${server}_${mcp}`, args: input }
      : { name: "write_file", args: { file_path: write, content: `${input}\n` } },
  };
}

export async function gemini(box, prompt, replies, mode = "yolo") {
  const script = withSubagents(replies, (agent_name, own) => [
    { tool: "invoke_agent", input: { agent_name, prompt: "Go." } },
    ...own,
    { tool: "complete_task", input: { result: "Done." } },
  ]);
  using model = serve(":streamGenerateContent", script, (reply) => [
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

/** OpenAI's chat completions. For each kind of reply, `calls` gives the name and the arguments of the agent's own tool. */
function serveChat(replies, calls) {
  return serve("/chat/completions", replies, (reply, id) => {
    const kind = Object.keys(calls).find((one) => one in reply);
    const [name, values] = kind
      ? calls[kind](reply[kind], reply.input, reply.server ?? "rutter")
      : [reply.tool, reply.input];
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
  const script = withSubagents(replies, (agent_type, own) => [
    { tool: "task", input: { agent_type, name: "sub", description: "Go", prompt: "Go.", mode: "sync" } },
    ...own,
    { text: "Done." },
  ]);
  using model = serveChat(script, {
    shell: (command) => ["bash", { command, description: "Run it", initial_wait: 120 }],
    mcp: (tool, input, server) => [`${server}-${tool}`, input],
    read: (path) => ["view", { path, forceReadLargeFiles: true }],
    write: (file, text) => ["create", { path: box.path(file), file_text: `${text}\n` }],
  });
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
  const script = withSubagents(replies, (subagent_type, own) => [
    { tool: "task", input: { subagent_type, description: "Go", prompt: "Go." } },
    ...own,
    { text: "Done." },
  ]);
  using model = serveChat(script, {
    shell: (command) => ["bash", { command }],
    mcp: (tool, input, server) => [`${server}_${tool}`, input],
    read: (filePath) => ["read", { filePath }],
    write: (file, text) => ["write", { filePath: box.path(file), content: `${text}\n` }],
  });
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
  if (isServed) await serveOpencode(box, env, prompt, () => model.requests.length > script.length);
  else await run(box, [OPENCODE], ["run", "--title", "Test", ...prompt.split(" ")], env);
  return chatsOf(model);
}

async function serveOpencode(box, env, text, isUsedUp) {
  await using server = Bun.spawn([OPENCODE, "serve", "--hostname", "127.0.0.1", "--port", "0"], {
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
  const skills = existsSync(box.path(".pi/skills")) ? box.path(".pi/skills") : join(box.home, ".pi/agent/skills");
  const script = withSubagents(replies, (name, own) => [{ read: join(skills, name, "SKILL.md") }, ...own]);
  using model = serveChat(script, {
    shell: (command) => ["bash", { command }],
    mcp: (tool, input, server) => [`mcp__${server.replace("-", "_")}__${tool}`, input],
    read: (path) => ["read", { path }],
    write: (path, text) => ["write", { path, content: `${text}\n` }],
  });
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
