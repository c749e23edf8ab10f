import { expect, test } from "bun:test";
import { guardrail, RuledProject } from "../support/ruled-project.ts";
import { TeamProject } from "../support/team-project.ts";

const WRITING = [
  "uniq api/a.ts web/out.ts",
  "sed -n 'w web/out.ts' api/a.ts",
  `awk '{ print > "web/out.ts" }' api/a.ts`,
  "git diff --output=web/out.ts",
];

test("a lease stops a file that a reading program would write", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api");
  await box.start("t", "web", "web");
  for (const command of WRITING) {
    expect([command, (await box.call("s", "Bash", { command })).refused]).toEqual([
      command,
      expect.stringContaining("task web"),
    ]);
    expect([command, Boolean((await box.call("t", "Bash", { command })).refused)]).toEqual([command, false]);
  }
});

test("so does a protected path", async () => {
  await using box = new RuledProject(guardrail("frozen", 'check = "protected-path"\non = "web/"'));
  for (const command of WRITING) expect([command, (await box.command(command)).decision]).toEqual([command, "deny"]);
});
