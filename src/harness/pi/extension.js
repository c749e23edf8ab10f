// Connects pi to Rutter, which makes every decision.
import { INSTALLED, relay } from "../relay.js";

const CHANGING_TOOLS = ["bash", "write", "edit"];
const SERVER_PATIENCE_MS = 10_000;

export default function rutter(pi) {
  let wasHeld = false;
  const lent = new Set();

  /** A message that starts no turn is shown to the model with its next request. */
  async function send(event, context, fields) {
    const answer = await relay(event.type, {
      sessionId: context.sessionManager.getSessionId(),
      cwd: context.cwd,
      model: context.model?.id,
      hasUI: context.hasUI,
      ...fields,
    });
    if (answer.notice && context.hasUI) context.ui.notify(answer.notice, "info");
    const message = answer.context && { customType: "rutter", content: answer.context, display: false };
    if (message && event.type !== "before_agent_start") pi.sendMessage(message, { triggerTurn: false });
    return { ...answer, message };
  }

  /** The project's script is loaded before the user's, and keeps a name that both want. */
  function register(name, [command, ...args]) {
    if (pi.getMcpServers().some((server) => server.name === name)) return false;
    pi.registerMcpServer(name, { command, args, exposure: "direct" });
    return true;
  }

  /** pi has no subagents. So one's server is lent to the session, from when its skill is opened to the end of the run. */
  async function lendServers(text = "") {
    for (const [name, command] of Object.entries(INSTALLED.subagentServers)) {
      if (!(text.includes(`/${name}/SKILL.md`) && register(name, command))) continue;
      lent.add(name);
      const isThere = () => pi.getActiveTools().some((tool) => tool.startsWith(`mcp__${name.replaceAll("-", "_")}__`));
      for (const giveUpAt = Date.now() + SERVER_PATIENCE_MS; !isThere() && Date.now() < giveUpAt; )
        await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }

  if (INSTALLED.server) register("rutter", INSTALLED.server);

  // A reload goes on with the same session.
  for (const name of ["session_start", "session_shutdown"])
    pi.on(name, async (event, context) => {
      if (event.reason !== "reload") await send(event, context, { reason: event.reason });
    });

  pi.on("session_before_compact", async (event, context) => void (await send(event, context)));

  pi.on(
    "session_compact",
    async (_event, context) => void (await send({ type: "session_start" }, context, { reason: "compact" })),
  );

  pi.on("before_agent_start", async (event, context) => {
    wasHeld = false;
    await lendServers(event.prompt);
    const { message } = await send(event, context, { prompt: event.prompt });
    return message && { message };
  });

  pi.on("tool_call", async (event, context) => {
    const { toolName, toolCallId, input } = event;
    const { refusal, question } = await send(event, context, { toolName, toolCallId, input });
    if (refusal) return { block: true, reason: refusal };
    if (question && !(await context.ui.confirm("Allow this call?", question)))
      return { block: true, reason: `The user declined. ${question}` };
    if (toolName === "read") await lendServers(input.path);
    return undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const { toolName, toolCallId, input, content, isError } = event;
    if (CHANGING_TOOLS.includes(toolName))
      await send(event, context, { toolName, toolCallId, input, content, isError });
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return undefined;
    const { refusal } = await send(event, context, { wasHeld });
    wasHeld ||= Boolean(refusal);
    const entry = { type: "custom_message", customType: "rutter", content: refusal, display: true };
    return refusal ? { entries: [...event.entries, entry], continue: true } : undefined;
  });

  pi.on("agent_settled", () => {
    for (const name of lent) pi.unregisterMcpServer(name);
    lent.clear();
  });
}
