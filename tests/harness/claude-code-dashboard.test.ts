import { expect, test } from "bun:test";
import { BROKEN_SUM, CheckedProject } from "../support/checked-project.ts";
import { useBrowser } from "../support/dashboard.ts";
import { agree } from "../support/past.ts";
import { acceptTrustDialog, claude } from "./claude-code.ts";

const lookAt = useBrowser();

const RULES = `
[guardrails.no-console]
check = "text-ban"
on = "src/"
pattern = 'console\\.log'
message = "Use the logger."
[guardrails.no-touch]
check = "ban-commands"
commands = "touch"
message = "Write the file."
`;

// The scripted commands touch only the throwaway project.
const FILES = {
  ".rutter/config.toml": RULES,
  "src/sum.ts": BROKEN_SUM,
  "trace.sh": "echo 'console.log(1);' >> src/sum.ts\n",
  "clean.sh": "rm draft.txt\n",
  "build.sh": '[ "$TARGET" ] || { echo "error: TARGET is not set" >&2; exit 2; }\n',
};
const GIST = "The ledger import needs the euro rates first.";

const bash = (command) => ({ tool: "Bash", input: { command } });

test("what a session of Claude Code did is in every view", async () => {
  await using box = new CheckedProject(FILES);
  await box.json(["install", "--components", "all"]);
  await box.json(["task", "create", "sums", "Make sum add", "--scope", "src", "--scope", "draft.txt"]);
  acceptTrustDialog(box);
  agree(box);
  const session = crypto.randomUUID();
  await claude(box, "Find out why the quarterly totals are negative.", {
    args: ["--allowedTools", "Bash,Write", "--session-id", session],
    replies: [
      bash("rutter task claim sums"),
      bash("sh build.sh"),
      bash("TARGET=web sh build.sh"),
      bash("touch src/made"),
      bash("sh trace.sh"),
      { tool: "Write", input: { file_path: box.path("draft.txt"), content: "a new draft\n" } },
      bash("sh clean.sh"),
      { tool: "mcp__rutter__memory_remember", input: { gist: GIST, content: "Load them before the import." } },
      bash("bun test"),
    ],
  });
  const agent = session.slice(0, 8);

  await using tab = await lookAt(box, "overview");
  await tab.getByText("1 check fails").click();
  await tab.sees(/claude-code.*Received:/s, ".panel");
  for (const [view, row, detail] of [
    ["memory", GIST, agent],
    ["lessons", "TARGET=web sh build.sh", "TARGET is not set"],
    ["checkpoints", "src/sum.ts", new RegExp(`Use the logger.*sh trace.sh.*${agent}.*\\+console.log`, "s")],
    ["checkpoints", "draft.txt", /sh clean.sh.*\+a new draft/s],
    ["tasks", "sums", new RegExp(`active.*${agent}`)],
    ["history?q=quarterly totals", "quarterly totals", "rutter task claim sums"],
  ]) {
    await tab.go(view);
    await tab.lacks(".panel");
    await tab.locator("[data-row=opens]", { hasText: row }).first().click();
    await tab.sees(detail, ".panel");
  }
  await tab.go(`guards?q=${agent}`);
  await tab.sees("touch src/made", ".decision");
  expect(await tab.texts(".decision .reason")).toEqual(["no-console", "no-touch"]);
});
