import { describe, expect, test } from "bun:test";
import { guardedProject } from "../support/guarded-project.ts";
import { claude, textOf, toolResults } from "./claude-code.ts";

const MODES = {
  "tools allowed": { args: ["--allowedTools", "Bash,Read,Edit"] },
  "permissions bypassed": { bypass: true },
};

// The scripted commands touch only the throwaway project, so a guard that failed would cost nothing.
describe.each(Object.entries(MODES))("with %s", (_, mode) => {
  test("a denial and an ask stop the call, an override lets it run, and an edit brings one reminder", async () => {
    await using box = guardedProject();
    await box.json(["install", "--components", "guards"]);
    const bash = (command) => ({ tool: "Bash", input: { command } });
    const file_path = box.path("src/app.ts");
    const edit = (old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } });
    const { requests } = await claude(box, "Tidy up.", {
      ...mode,
      replies: [
        bash("echo denied > README.md"),
        bash("rm notes.txt"),
        bash("echo forced > docs/guide.md #RUTTER-FORCE #Reason: testing the override"),
        { tool: "Read", input: { file_path } },
        edit("changed", "once"),
        edit("once", "twice"),
      ],
    });

    expect(textOf(requests[0])).toContain("<rutter-guard>");
    expect(toolResults(requests[2])).toEqual([
      expect.stringContaining("Rutter (shell-edit)"),
      expect.stringContaining("uncommitted work in notes.txt"),
    ]);
    expect(["README.md", "notes.txt", "docs/guide.md", "src/app.ts"].map((file) => box.read(file))).toEqual([
      "changed\n",
      "changed\n",
      "forced\n",
      "twice\n",
    ]);
    expect(textOf(requests[3])).toContain("read docs/guide.md again");
    expect(textOf(requests[6]).match(/src\/app\.ts changed \(lines 1\)/g)).toHaveLength(1);
  });
});
