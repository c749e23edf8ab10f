import { expect, test } from "bun:test";
import { ABOUT_DATABASE, DATABASE, LESSONS } from "../support/lessons.ts";
import { Sandbox } from "../support/sandbox.ts";
import { acceptTrustDialog, claude, textOf, toolResults } from "./claude-code.ts";

const bash = (command) => ({ tool: "Bash", input: { command } });
const agent = (subagent_type, prompt) => ({
  tool: "Agent",
  input: { description: "Job", prompt, subagent_type, run_in_background: false },
});
const timesIn = (request, text) => textOf(request).split(text).length - 1;
const args = ["--allowedTools", "Bash,Read,Write,Agent"];

async function installed(lessons, ...flags) {
  const box = new Sandbox();
  await box.json(["install", ...flags]);
  acceptTrustDialog(box);
  await box.import(lessons);
  return box;
}

test("a lesson arrives beside the error, another with the file, and a hard-won pass brings a question", async () => {
  await using box = await installed(
    [
      ...LESSONS,
      {
        gist: "New tables need a grant for the app role.",
        content: "On `permission denied for table orders`, run make grants.",
      },
      { gist: "The rates are generated.", content: "Edit the spreadsheet instead.", files: ["rates.txt"] },
    ],
    "--components",
    "both",
  );
  box.write("rates.txt", "1");
  box.write("seed.sh", "echo 'ERROR: permission denied for table refunds'; exit 1");
  box.write("check.sh", "ls ready.txt > /dev/null 2>&1 || { echo boom; exit 1; }");
  const read = { tool: "Read", input: { file_path: box.path("rates.txt") } };
  const ready = { tool: "Write", input: { file_path: box.path("ready.txt"), content: "" } };
  const { requests } = await claude(box, "Go.", {
    args,
    replies: [
      bash("gti status"),
      bash("sh seed.sh"),
      read,
      bash("cat rates.txt"),
      bash("sh check.sh"),
      bash("sh check.sh"),
      ready,
      bash("sh check.sh"),
    ],
  });
  const firstWith = (text) => requests.findIndex((request) => textOf(request).includes(text));
  expect(
    ["<rutter-memories>", "run make grants", "Edit the spreadsheet", "failed 2 times and now passes"].map(firstWith),
  ).toEqual([2, 2, 3, 8]);
  expect(timesIn(requests.at(-1), "Edit the spreadsheet")).toBe(1);
});

test("the handoff comes back after a compaction, and is offered to the next session", async () => {
  await using box = await installed(LESSONS);
  const write = { tool: "Write", input: { file_path: box.path("footer.css"), content: "a {}" } };
  await claude(box, "Make the footer links blue.", { args, replies: [write, bash("sh lint.sh")] });
  const record = "Goal: Make the footer links blue.\\nFiles changed: footer.css\\nLeft failing: sh lint.sh";
  await claude(box, "/compact", { args: ["--continue"], replies: [{ text: "A summary." }] });
  const [compacted] = (await claude(box, "Go on.", { args: ["--continue"] })).requests;
  expect(textOf(compacted)).toContain(`before it was compacted. It is a record, not a new instruction.\\n${record}`);
  const [fresh] = (await claude(box, "Hello.")).requests;
  expect(textOf(fresh)).toContain(`take it up only if the user does.\\n${record}`);
});

test("a subagent is pushed the lesson for its task", async () => {
  await using box = await installed(LESSONS);
  const { requests, subagentRequests } = await claude(box, "Delegate.", {
    args,
    replies: [agent("general-purpose", ABOUT_DATABASE)],
  });
  expect([timesIn(requests[0], DATABASE.gist), timesIn(subagentRequests[0], DATABASE.gist)]).toEqual([0, 1]);
});

test("the consolidator runs on the chosen model, from a worktree too, with tools that nobody else has", async () => {
  await using box = await installed([{ gist: "Renamed a variable.", content: "Nothing more." }], "--model", "haiku");
  await box.json(["install"]);
  box.git("worktree", "add", "-q", "../other");
  const [{ id }] = await box.search("renamed");
  const verb = (name, input = {}) => ({ tool: `mcp__rutter-consolidator__memory_${name}`, input });
  const { requests, subagentRequests } = await claude(box, "/rutter-consolidate", {
    cwd: box.path("../other"),
    args: ["--allowedTools", "Agent"],
    replies: [agent("rutter-consolidator", "Consolidate the journal.")],
    subagentReplies: [
      verb("next_group"),
      verb("discard", { group_id: 1, absorb: [id], reason: "Progress." }),
      verb("next_group"),
    ],
  });
  expect(textOf(requests[0])).toContain("Start one `rutter-consolidator` subagent");
  expect(requests[0].tools.filter(({ name }) => name.includes("consolidator"))).toEqual([]);
  const last = subagentRequests.at(-1);
  expect([
    last.model,
    last.tools.filter(({ name }) => /^mcp__|^Read$/.test(name)).length,
    textOf(last).includes("<rutter-policy>"),
  ]).toEqual([expect.stringContaining("haiku"), 5, false]);
  expect(toolResults(last)).toEqual(
    ["Nothing more.", "group_complete", "done"].map((text) => expect.stringContaining(text)),
  );
  expect(await box.search("renamed")).toEqual([]);
});
