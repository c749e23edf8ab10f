import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { TeamProject } from "../support/team-project.ts";
import { acceptTrustDialog, claude, textOf } from "./claude-code.ts";
import { codex, copilot, gemini, opencode, pi } from "./other-agents.ts";

async function claudeCode(box, prompt, replies) {
  if (JSON.parse(box.read(`${box.home}/.claude.json`)).projects) acceptTrustDialog(box);
  function own(reply) {
    if (typeof reply === "function") return (request) => own(reply(request));
    const { shell, mcp, server = "rutter", input, read, write, subagent } = reply;
    if (shell) return { tool: "Bash", input: { command: shell } };
    if (mcp) return { tool: `mcp__${server}__${mcp}`, input };
    if (read) return { tool: "Read", input: { file_path: read } };
    if (write) return { tool: "Write", input: { file_path: box.path(write), content: `${input}\n` } };
    const task = { subagent_type: subagent, description: "Go", prompt: "Go.", run_in_background: false };
    return subagent ? { tool: "Agent", input: task } : reply;
  }
  const { requests } = await claude(box, prompt, {
    args: ["--allowedTools", "Bash,Write,Agent"],
    replies: replies.map(own),
    subagentReplies: replies.flatMap((reply) => reply.replies ?? []).map(own),
  });
  return requests.map(textOf);
}

const AGENTS = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": gemini,
  copilot,
  opencode: (...args) => opencode(...args, true),
  pi,
};
const PUSHED = "Integration tests hang when the Postgres container is down";
const RECALLED = "ERR_LEDGER_LOCK_TIMEOUT in the migration means a stale lock file: delete var/ledger.lock";
const WRITTEN = "The payment sandbox rejects amounts that end in 13 cents";

async function project(harness, ...flags) {
  const box = new TeamProject(
    { "migrate.sh": "echo 'Error: ERR_LEDGER_LOCK_TIMEOUT while running the migration' >&2; exit 3\n" },
    { model: true },
  );
  await box.json(["install", "--harness", harness, "--components", "all", ...flags]);
  // The oldest, so that it is in the consolidator's first group. It comes in two parts, with little to embed.
  if (flags.length > 0)
    await box.remember("Renamed a variable.", `${"Nothing more.".padEnd(140).repeat(120)}The very end.`);
  for (const gist of [PUSHED, RECALLED]) await box.remember(gist);
  await box.json(["service", "start"]);
  return box;
}

describe.each(Object.keys(AGENTS))("%s", (harness) => {
  test("a push, a write over MCP, a denial, recall on failure, a task, a held turn, its transcript, and an uninstall", async () => {
    await using box = await project(harness);
    await box.create("sum", "--scope", "src");
    const requests = await AGENTS[harness](box, "Why do the integration tests hang?", [
      { mcp: "memory_remember", input: { gist: WRITTEN, content: "Use another amount." } },
      { shell: "echo two > api/a.ts" },
      { shell: "sh migrate.sh" },
      { mcp: "task_claim", input: { id: "sum" } },
      { write: "web/new.ts", input: "export {};" },
      { write: "src/new.ts", input: "export {};" },
      { text: "Finished." },
      { shell: "bun test" },
      { shell: "rutter task complete sum --in-place" },
    ]);
    expect(requests[0]).toContain(PUSHED);
    expect((await box.search("payment sandbox amounts"))[0].gist).toBe(WRITTEN);
    expect(requests[2]).toContain("Rutter (shell-edit)");
    expect([requests[2].includes(RECALLED), requests[3].includes(RECALLED)]).toEqual([false, true]);
    expect(requests[5]).toContain("outside the scope of your task sum");
    expect([box.read("api/a.ts"), existsSync(box.path("web/new.ts")), existsSync(box.path("src/new.ts"))]).toEqual([
      "one\n",
      false,
      true,
    ]);
    expect(requests[7]).toContain("Run `rutter check test`");
    expect(requests).toHaveLength(10);
    expect([await box.outcome("status"), await box.stateOf("sum")]).toEqual(["passed 0", "integrated"]);
    expect(await box.run(["doctor"])).toMatchObject({ code: 0 });

    await box.json(["memory", "learn"]);
    const past = async (text) =>
      (await box.json(["knowledge", "search", "--knowledge-base", "past-sessions", "--", text])).results;
    expect((await past("integration tests hang"))[0]).toMatchObject({
      agent: harness,
      snippet: "Why do the integration tests hang?",
    });
    const failure = (await past("ERR_LEDGER_LOCK_TIMEOUT while running")).map(({ snippet }) => snippet).join("\n");
    expect(failure).toContain("Error: ERR_LEDGER_LOCK_TIMEOUT while running the migration");

    await box.json(["uninstall", "--harness", harness]);
    // opencode keeps an ignore file of its own there.
    expect(box.git("status", "--porcelain", "--ignored", "-uall").replace("!! .opencode/.gitignore\n", "")).toBe(
      "?? src/new.ts\n",
    );
  });

  test("installed for the user, it serves a project that has no install, and its consolidator runs", async () => {
    await using box = await project(harness, "--user");
    const [{ id }] = await box.search("renamed a variable");
    const verb = (name, input = {}) => ({ server: "rutter-consolidator", mcp: `memory_${name}`, input });
    const seen = {};
    const noting = (name, reply) => (request) => {
      seen[name] = JSON.stringify(request);
      return reply;
    };
    const requests = await (harness === "opencode" ? opencode : AGENTS[harness])(
      box,
      "Why do the integration tests hang?",
      [
        noting("opening", { mcp: "memory_search", input: { query: "ledger lock" } }),
        {
          subagent: "rutter-consolidator",
          replies: [
            verb("next_group"),
            verb("next_part"),
            noting("group", verb("discard", { group_id: 1, absorb: [id], reason: "Progress." })),
          ],
        },
      ],
    );
    expect(requests[0]).toContain(PUSHED);
    expect(requests[1]).toContain(RECALLED);
    expect(["rutter-consolidate", "rutter-build", "next_group"].map((name) => seen.opening.includes(name))).toEqual([
      true,
      true,
      false,
    ]);
    expect(seen.group).toContain("The very end.");
    expect(seen.group.match(/Nothing more\./g).length).toBeGreaterThanOrEqual(119);
    expect((await box.search("renamed a variable")).map((found) => found.id)).not.toContain(id);
    expect(box.git("status", "--porcelain", "--ignored")).toBe("");
  });
});

test("in Codex's sandbox the shell cannot write the state; MCP can, hooks record, and Gemini CLI gets the lesson", async () => {
  await using box = await project("codex");
  const requests = await codex(
    box,
    "Go.",
    [
      { shell: "rutter memory remember 'A lesson from the shell' 'More'" },
      { shell: "rutter memory list" },
      { mcp: "memory_remember", input: { gist: WRITTEN, content: "Use another amount." } },
      { shell: "bun test" },
    ],
    "workspace-write",
  );
  expect(requests[1]).toContain("use the MCP tool memory_remember");
  expect(requests[2]).toContain(RECALLED);
  expect(await box.outcome("status")).toBe("passed 0");
  await box.json(["install", "--harness", "gemini-cli"]);
  const next = await gemini(
    box,
    "Why does the payment sandbox reject this amount?",
    [{ mcp: "memory_search", input: { query: "migration lock" } }],
    "default",
  );
  expect(next[0]).toContain(WRITTEN);
  expect(next[1]).toContain(RECALLED);
});

test("in Codex, an ask is a denial that a person lifts once", async () => {
  await using box = await project("codex");
  const change = { patch: "*** Update File: api/a.ts\n@@\n-one\n+two\n*** Add File: .rutter/config.toml\n+# Empty" };
  const requests = await codex(box, "Go.", [
    change,
    async (request) => {
      expect(box.read("api/a.ts")).toBe("one\n");
      await box.json(["guard", "approve", /guard approve (\w{12})/.exec(JSON.stringify(request))[1]]);
      return change;
    },
    change,
  ]);
  expect(box.read("api/a.ts")).toBe("two\n");
  expect(requests[3].match(/needs a person's approval/g)).toHaveLength(2);
});
