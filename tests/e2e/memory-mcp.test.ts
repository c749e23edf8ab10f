import { expect, test } from "bun:test";
import { CURRENCY, DATABASE, GITHUB_TOKEN, PARAPHRASE } from "../support/lessons.ts";
import { BINARY, idsIn, Sandbox } from "../support/sandbox.ts";
import { standingTokens } from "../support/tokens.ts";

const text = ({ gist, content }) => ({ gist, content });

test("a memory's whole life goes through the tools", async () => {
  await using box = new Sandbox();
  await using mcp = await box.mcp();
  const [id] = idsIn((await mcp.call("memory_remember", text(CURRENCY))).text);

  const found = await mcp.call("memory_search", { query: PARAPHRASE, limit: null });
  expect([idsIn(found.text), found.structuredContent]).toEqual([[id], undefined]);
  expect((await mcp.call("memory_fetch", { ids: [`[${id}]`] })).text).toContain(CURRENCY.content);
  expect((await mcp.call("memory_amend", { id, version: 1, content: "Newer." })).text).toContain("version 2");
  const conflict = await mcp.call("memory_retire", { id, version: 1 });
  expect([conflict.isError, conflict.text]).toEqual([undefined, expect.stringMatching(/^Conflict[\s\S]*Newer\./)]);
  await mcp.call("memory_retire", { id, version: 2, reason: "Tax is gone." });
  expect((await mcp.call("memory_history", { id })).text).toMatch(/roundTax[\s\S]*Newer\.[\s\S]*Tax is gone\./);
  expect((await mcp.call("memory_erase", { id })).text).toContain("Nothing was erased");
  expect(idsIn((await mcp.call("memory_list", { state: "retired" })).text)).toEqual([id]);
  await mcp.call("memory_erase", { id, confirm: true });
  expect(idsIn((await mcp.call("memory_list", { state: "all" })).text)).toEqual([]);
});

test("errors name their cause, and the server carries on", async () => {
  await using box = new Sandbox({ model: false });
  await using mcp = await box.mcp();
  for (const [name, input, message] of [
    ["memory_remember", { gist: "x" }, "content is required"],
    ["memory_remember", { gist: "x", content: "y".repeat(200_001) }, "at most 200,000 characters"],
    ["memory_remember", { gist: "x", content: GITHUB_TOKEN }, "credential (GitHub token)"],
    ["memory_search", { query: 7 }, "query must be text"],
    ["memory_search", { query: "x", lmit: 2 }, "lmit is not known"],
    ["memory_amend", { id: "abcd1234", gist: "x" }, "not_found"],
  ]) {
    expect(await mcp.call(name, input)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  }
  await expect(mcp.call("memory_import", { file: "x" })).rejects.toThrow("no tool");
  await expect(mcp.call("memory_amend", { id: "abcd1234", content: "y".repeat(20_000_000) })).rejects.toThrow("8 MiB");
  expect((await mcp.call("memory_remember", text(DATABASE))).text).toContain("Remembered");
});

test("a long result is cut, and its pages add up to the whole", async () => {
  await using box = new Sandbox({ model: false });
  const content = Array.from({ length: 9000 }, (_, at) => `row ${at} 🙂`).join("\n");
  const id = await box.remember("A long table.", content);
  await using mcp = await box.mcp();
  await mcp.call("memory_fetch", { ids: [id] });
  expect((await mcp.call("memory_amend", { id, gist: "Half read." })).text).toStartWith("no_read_receipt");
  let whole = "";
  for (let skip = 0; !Number.isNaN(skip); ) {
    const page = (await mcp.call("memory_fetch", { ids: [id], skip })).text;
    expect(page.length).toBeLessThan(40_000);
    whole += page.replace(/\n\[Cut here.*$/, "");
    skip = Number(/skip=(\d+)/.exec(page)?.[1]);
  }
  expect(whole).toEndWith(content);
  expect((await mcp.call("memory_amend", { id, gist: "All read." })).text).toStartWith("Amended");
});

test("receipts belong to the agent that the hook saw make the call", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember(DATABASE.gist);
  await using mcp = await box.mcp();
  const callAs = async (agent_id, tool, input) => {
    const tool_use_id = crypto.randomUUID();
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      agent_id,
      tool_name: `mcp__rutter__${tool}`,
      tool_use_id,
    };
    expect((await box.hook(payload, { binary: `${BINARY}-guard` })).output).toEqual({});
    return (await mcp.call(tool, input, { "claudecode/toolUseId": tool_use_id })).text;
  };
  await callAs("helper", "memory_fetch", { ids: [id] });
  expect(await callAs(undefined, "memory_amend", { id, content: "Parent." })).toStartWith("no_read_receipt");
  expect(await callAs("helper", "memory_amend", { id, content: "Helper." })).toStartWith("Amended");
});

test("discovery and malformed lines get errors, and the server ends with its input", async () => {
  await using box = new Sandbox({ model: false });
  const recorded = async (name) =>
    JSON.stringify(await Bun.file(`${import.meta.dir}/../fixtures/claude-code/${name}.json`).json());
  const lines = [await recorded("mcp-discover"), '{"id":07}', "", '{"id":5}', await recorded("mcp-initialize"), ""];
  const { stdout, code } = await box.run(["mcp"], { stdin: lines.join("\r\n") });
  const replies = Object.fromEntries(
    Bun.JSONL.parse(stdout).map(({ id, error, result }) => [id, error?.code ?? result.serverInfo.name]),
  );
  expect([code, replies]).toEqual([0, { "server-discover-probe-1": -32601, null: -32700, 5: -32600, 0: "rutter" }]);
});

test("the tools and the policy together stay under 1,500 tokens, and with every component under 4,000", async () => {
  await using box = new Sandbox({ model: false });
  expect(await standingTokens(box)).toBeLessThan(1500);
  expect(await standingTokens(box, "all")).toBeLessThan(4000);
});
