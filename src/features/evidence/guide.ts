import * as v from "valibot";
import { defineOperation } from "../../core/operation/operation.ts";

const GUIDE = `# Working with Rutter

Rutter records which checks ran on which code. Run these from your shell, in the project.

1. Before you edit, see what went wrong here before, and which checks apply:

       rutter preflight src/billing

2. Do not delete, skip or loosen a test to get a pass.

3. After your last edit, run the checks. Any later edit makes the evidence stale.

       rutter check --changed

4. Run \`rutter report\`, and tell the user what it says, including each file that is not verified.

Exit 0 is a pass, 1 a failure, and 2 means that nothing was shown. Never report a 2 as a pass.

If the user asks for a claim, see \`rutter claim lock --help\` before you edit, and end with \`rutter claim settle\`.`;

export const guide = defineOperation({
  name: "guide",
  summary: "Print how to work with evidence, for the instructions of an agent that has no hooks.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: () => ({ text: GUIDE }),
  render: ({ text }) => text,
});
