import { expect, test } from "bun:test";
import { BROKEN_SUM, CheckedProject } from "../support/checked-project.ts";
import { acceptTrustDialog, claude, textOf, toolResults } from "./claude-code.ts";

test("a claim over MCP, a failure seen by the hook, a fix, a held turn, and a validated claim", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM });
  await box.json(["install", "--components", "all"]);
  acceptTrustDialog(box);
  const file_path = box.path("src/sum.ts");
  const { requests } = await claude(box, "Make sum add.", {
    args: ["--allowedTools", "Bash,Read,Edit"],
    replies: [
      { tool: "mcp__rutter__claim_lock", input: { intent: "Make sum add", scope_path: ["src"], falsifiers: ["test"] } },
      { tool: "Bash", input: { command: "bun test" } },
      { tool: "Read", input: { file_path } },
      { tool: "Edit", input: { file_path, old_string: "a - b", new_string: "a + b" } },
      { text: "Fixed." },
      { tool: "Bash", input: { command: "rutter check test" } },
    ],
  });
  expect(textOf(requests[0])).toContain("<rutter-evidence>");
  expect(toolResults(requests[1])[0]).toContain("Locked clm_");
  expect(textOf(requests[5])).toContain("Run `rutter check test`");
  expect(requests).toHaveLength(7);
  expect(await box.json(["receipt"])).toMatchObject({
    outcome: "passed",
    claims: [{ status: "validated" }],
    runs: [{ outcome: "failed" }, { outcome: "passed", repaired: ["src/sum.ts"] }],
    tool_calls: 5,
  });
});
