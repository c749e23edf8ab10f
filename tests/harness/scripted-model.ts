// A stand-in for the Anthropic API on loopback: each request pops one scripted reply.

function frames(reply, id) {
  const call = reply.tool !== undefined;
  const usage = { input_tokens: 10, output_tokens: 5 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call
        ? { type: "tool_use", id: `toolu_${id}`, name: reply.tool, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(reply.input) }
        : { type: "text_delta", text: reply.text },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** A reply is `{text}`, `{tool, input}`, or a function from the request body to one of those. */
export function scriptedModel({ replies = [], subagentReplies = [] } = {}) {
  const main = { replies: [...replies], requests: [] };
  const subagent = { replies: [...subagentReplies], requests: [] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (new URL(request.url).pathname !== "/v1/messages") return new Response("", { status: 404 });
      const body = await request.json();
      const queue = request.headers.has("x-claude-code-agent-id") ? subagent : main;
      queue.requests.push(body);
      const next = queue.replies.shift() ?? { text: "Done." };
      const events = frames(typeof next === "function" ? next(body) : next, crypto.randomUUID().replaceAll("-", ""));
      return new Response(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""), {
        headers: { "content-type": "text/event-stream" },
      });
    },
  });
  return {
    url: `http://127.0.0.1:${server.port}`,
    requests: main.requests,
    subagentRequests: subagent.requests,
    [Symbol.dispose]: () => server.stop(true),
  };
}
