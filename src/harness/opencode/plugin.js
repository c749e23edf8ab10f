// Connects opencode to Rutter, which makes every decision.
import { INSTALLED, relay } from "../relay.js";

const CHANGING_TOOLS = ["bash", "write", "edit", "multiedit", "apply_patch"];

const textOf = (parts = []) =>
  parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n");

/** Of two rules the later counts, so a person's own come last. */
function configure(config) {
  const { server, subagentServers, approved, worktrees } = INSTALLED;
  config.mcp ??= {};
  for (const [name, command] of Object.entries({ ...(server && { rutter: server }), ...subagentServers })) {
    // The project's script is loaded after the user's, and replaces its entries.
    if (!config.mcp[name] || config.mcp[name].command?.includes("--harness"))
      config.mcp[name] = { type: "local", command };
  }
  const theirs = config.permission ?? {};
  const rules = Object.fromEntries([
    ...(server ? [["rutter_*", "ask"]] : []),
    ...approved.map((tool) => [`rutter_${tool}`, "allow"]),
  ]);
  const hidden = Object.fromEntries(Object.keys(subagentServers).map((name) => [`${name}_*`, "deny"]));
  config.permission = { ...rules, ...theirs, ...hidden };
  if (worktrees && typeof theirs.external_directory !== "string")
    config.permission.external_directory = { [`${worktrees}/*`]: "allow", ...theirs.external_directory };
}

export default async function rutter({ client, directory }) {
  const sessions = new Map();
  const created = new Set();
  let servers = [];
  let isClosing = false;

  /** Text for the model waits in the session, for the next message or result that can carry it. */
  async function send(name, session, event) {
    if (!session) return {};
    const { id: sessionId, rootId, agent, model } = session;
    const answer = await relay(name, { sessionId, rootId, agent, model: model?.modelID, cwd: directory, ...event });
    if (answer.context) session.waiting.push(answer.context);
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
    return answer;
  }

  async function sessionFor(id) {
    if (!sessions.has(id)) {
      const { data } = await client.session.get({ path: { id } });
      const parent = data?.parentID && (await sessionFor(data.parentID));
      if (!sessions.has(id)) sessions.set(id, { id, rootId: parent?.rootId ?? id, agent: data?.agent, waiting: [] });
    }
    return sessions.get(id);
  }

  /** No hook can keep a turn from ending, so one that is held goes on as a new message. Resolves to the reply to that. */
  async function endTurn(session) {
    session.isWorking = false;
    const { refusal } = await send("session.idle", session, { wasHeld: session.wasHeld });
    if (!refusal || isClosing) return undefined;
    const body = {
      agent: session.agent,
      model: session.model,
      parts: [{ type: "text", text: refusal, metadata: { heldByRutter: true } }],
    };
    const { data } = await client.session.prompt({ path: { id: session.id }, body });
    return textOf(data?.parts);
  }

  return {
    async config(config) {
      configure(config);
      servers = Object.keys(config.mcp);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionFor(sessionID);
      const wasHeld = parts.some(({ metadata }) => metadata?.heldByRutter);
      Object.assign(session, { agent: message.agent, model: message.model, isWorking: true, wasHeld });
      session.start ??= send("session.start", session, { source: created.has(sessionID) ? "new" : "resume" });
      await session.start;
      if (!wasHeld) await send("chat.message", session, { prompt: textOf(parts) });
      const text = session.waiting.splice(0).join("\n");
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}r`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const { refusal } = await send("tool.execute.before", await sessionFor(sessionID), {
        tool,
        callID,
        args,
        servers,
      });
      if (refusal) throw new Error(refusal);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!result) return;
      const session = await sessionFor(sessionID);
      const { exit, exists, sessionId: child } = result.metadata ?? {};
      if (CHANGING_TOOLS.includes(tool))
        await send("tool.execute.after", session, { tool, callID, args, output: result.output, exit, exists });
      // A subagent that was held has more to say.
      const text = [await sessions.get(child)?.ending, ...session.waiting.splice(0)].filter(Boolean).join("\n");
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    async "experimental.session.compacting"({ sessionID }) {
      await send("experimental.session.compacting", await sessionFor(sessionID));
    },

    async event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (type === "session.created") created.add(properties.info.id);
      if (type === "session.compacted") await send("session.start", session, { source: "compact" });
      // A turn that the person cut short, or that failed, is not held.
      if (type === "session.error" && session && properties.error?.name !== "ContextOverflowError")
        session.isWorking = false;
      if (type === "session.idle" && session?.isWorking) session.ending = endTurn(session).catch(() => {});
    },

    async dispose() {
      isClosing = true;
      const begun = [...sessions.values()].filter(({ id, rootId, start }) => start && id === rootId);
      await Promise.all(
        begun.map(async (session) => {
          if (!session.isWorking) await session.ending;
          await send("dispose", session);
        }),
      );
    },
  };
}
