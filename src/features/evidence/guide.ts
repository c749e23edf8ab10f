import * as v from "valibot";
import { defineOperation } from "../../core/operation/operation.ts";

const GUIDE = `# Working with Rutter

Rutter records which checks ran on which code. Run these from your shell, in the project.

1. Before you edit, see what went wrong here before, and which checks apply:

       rutter preflight src/billing

2. For a fix or a feature, lock a claim. A falsifier is a test that fails until the change works.

       rutter claim lock --intent "Round tax per line" --scope-path src/billing --scope-path tests \\
         --falsifier "pytest tests/test_tax.py" --from-checks

   If that test is still to be written, write it first and see it fail:

       rutter check --expected-failure -- pytest tests/test_tax.py

3. Edit only inside the scope. Do not delete, skip or loosen a test to get a pass.

4. After your last edit, run the checks and settle the claim. Any later edit makes the evidence stale.

       rutter check --changed
       rutter claim settle

5. Run \`rutter report\`, and tell the user what it says, including what is stale, failed or dark.

Exit 0 is a pass, 1 a failure, and 2 means that nothing was shown. Never report a 2 as a pass.
A test run that is piped, filtered, or left in the background verifies no file.`;

export const guide = defineOperation({
  name: "guide",
  summary: "Print how to work with evidence, for the instructions of an agent that has no hooks.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: () => ({ text: GUIDE }),
  render: ({ text }) => text,
});
