import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { ABOUT_DATABASE, DATABASE, LESSONS } from "../support/lessons.ts";
import { idsIn, Sandbox } from "../support/sandbox.ts";
import { acceptTrustDialog, claude, textOf, toolResults } from "./claude-code.ts";

const tool = (name, input) => ({ tool: `mcp__rutter__${name}`, input });
const toolNames = (request) => request.tools.map(({ name }) => name);
const timesIn = (request, text) => textOf(request).split(text).length - 1;

async function installed(lessons) {
  const box = new Sandbox();
  await box.json(["install"]);
  acceptTrustDialog(box);
  if (lessons) await box.import(lessons);
  return box;
}

test("an agent records a lesson, and a later session is shown it before it acts", async () => {
  await using box = await installed();
  const first = await claude(box, "Note what you learned.", {
    replies: [tool("memory_remember", { gist: DATABASE.gist, content: DATABASE.content })],
  });
  expect(textOf(first.requests[0])).toContain("<rutter-policy>");
  expect(toolResults(first.requests[1])).toEqual([expect.stringContaining("Remembered")]);

  const fetchShown = (request) => tool("memory_fetch", { ids: idsIn(textOf(request)) });
  const later = await claude(box, ABOUT_DATABASE, { replies: [fetchShown] });
  expect([timesIn(later.requests[0], DATABASE.gist), timesIn(later.requests[0], "pool retries")]).toEqual([1, 0]);
  expect(toolResults(later.requests[1])).toEqual([expect.stringContaining("pool retries")]);

  const unrelated = await claude(box, "make the footer links blue");
  expect(textOf(unrelated.requests[0])).not.toContain("rutter-memories");
});

test("one install covers subfolders, and worktrees made before and after it", async () => {
  await using box = new Sandbox();
  box.git("worktree", "add", "--quiet", "../before");
  await box.json(["install"], { cwd: box.path("../before") });
  await box.import(LESSONS);
  box.git("worktree", "add", "--quiet", "../after");
  for (const folder of ["deep/down", "../after/sub"]) mkdirSync(box.path(folder), { recursive: true });

  for (const [folder, args] of [["."], ["deep/down"], ["../before"], ["../after/sub"], [".", ["--worktree"]]]) {
    const { requests } = await claude(box, ABOUT_DATABASE, { cwd: box.path(folder), args });
    expect([folder, timesIn(requests[0], DATABASE.gist)]).toEqual([folder, 1]);
    expect(toolNames(requests[0])).toContain("mcp__rutter__memory_search");
  }
  expect(box.git("status", "--porcelain", "--untracked-files=all")).not.toContain("settings");
});

test("a gist is shown once, and again after compaction", async () => {
  await using box = await installed(LESSONS);
  const again = async () => (await claude(box, ABOUT_DATABASE, { args: ["--continue"] })).requests[0];
  await claude(box, ABOUT_DATABASE);
  expect(timesIn(await again(), DATABASE.gist)).toBe(1);
  await claude(box, "/compact", { args: ["--continue"], replies: [{ text: "A summary." }] });
  const compacted = await again();
  expect([timesIn(compacted, "A summary."), timesIn(compacted, DATABASE.gist)]).toEqual([1, 1]);
  expect(textOf(compacted)).toContain("<rutter-policy>");
});

test("a subagent gets the policy, and what it read is no receipt for its parent", async () => {
  await using box = await installed(LESSONS);
  const [{ id }] = await box.search("postgres");
  const { requests, subagentRequests } = await claude(box, "Delegate.", {
    args: ["--allowedTools", "Agent"],
    replies: [
      {
        tool: "Agent",
        input: { description: "Read", prompt: "Read it.", subagent_type: "general-purpose", run_in_background: false },
      },
      tool("memory_amend", { id, version: 1, content: "Unread." }),
    ],
    subagentReplies: [tool("memory_fetch", { ids: [id] })],
  });
  expect(textOf(subagentRequests[0])).toContain("<rutter-policy>");
  expect(toolResults(subagentRequests[1])).toEqual([expect.stringContaining("pool retries")]);
  expect(toolResults(requests[2]).at(-1)).toContain("no_read_receipt");
});

test("an agent cannot erase without the person's say", async () => {
  await using box = await installed(LESSONS);
  box.write(".rutter/config.toml", '[mcp]\ntools = ["memory_erase"]\n');
  const [{ id }] = await box.search("postgres");
  const { requests } = await claude(box, "Forget it.", { replies: [tool("memory_erase", { id, confirm: true })] });
  expect(toolResults(requests[1])).toEqual([expect.stringContaining("permission")]);
  expect((await box.search("postgres"))[0].id).toBe(id);
});

test("after an uninstall the model hears nothing of Rutter", async () => {
  await using box = await installed(LESSONS);
  await claude(box, ABOUT_DATABASE);
  await box.json(["uninstall"]);
  const [request] = (await claude(box, ABOUT_DATABASE)).requests;
  expect(JSON.stringify(request)).not.toMatch(/<rutter-|mcp__rutter/);
});

test("a session is told of a declared corpus, and its search sees the agent's own new file", async () => {
  await using box = await installed();
  box.write(".rutter/config.toml", '[knowledge.handbook]\npath = "docs"\ndescription = "How we work"\n');
  box.write("docs/old.md", "# Lunch\n");
  const { requests } = await claude(box, "Write it down.", {
    args: ["--allowedTools", "Write"],
    replies: [
      { tool: "Write", input: { file_path: box.path("docs/new.md"), content: "# Wombats\n\nFed at noon.\n" } },
      tool("knowledge_search", { query: "when are wombats fed", limit: 1 }),
    ],
  });
  expect(textOf(requests[0])).toContain("knowledge bases: handbook (How we work), project (");
  expect(toolResults(requests[2]).at(-1)).toContain("1. docs/new.md:1-3 [handbook] Wombats");
});
