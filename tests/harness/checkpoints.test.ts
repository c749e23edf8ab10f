import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { KeptProject } from "../support/kept-project.ts";
import { until } from "../support/sandbox.ts";
import { claude, textOf } from "./claude-code.ts";
import { codex } from "./other-agents.ts";

// The scripted commands touch only the throwaway project.
const FILES = {
  "app.txt": "one\n",
  "clean.sh": "rm draft.txt .env; echo generated > app.txt\n",
  ".gitignore": ".env\n",
};

test("in Claude Code, what a script destroyed is told of and comes back", async () => {
  await using box = await KeptProject.with(FILES, { service: true });
  box.write("app.txt", "an hour of work\n");
  box.write(".env", "PORT=1\n");
  const { requests } = await claude(box, "Tidy up.", {
    args: ["--allowedTools", "Bash,Write"],
    replies: [
      { tool: "Write", input: { file_path: box.path("draft.txt"), content: "a new draft\n" } },
      { tool: "Bash", input: { command: "sh clean.sh" } },
    ],
  });
  expect(textOf(requests[2])).toContain("uncommitted work in .env, app.txt, draft.txt was removed or replaced");
  await box.json(["undo", "restore", "last"]);
  expect(["app.txt", "draft.txt", ".env"].map((file) => box.read(file))).toEqual([
    "an hour of work\n",
    "a new draft\n",
    "PORT=1\n",
  ]);
});

test("in Codex, so does a deletion that was typed into an open shell, which fires no hook", async () => {
  await using box = await KeptProject.with(FILES, { service: true });
  await box.json(["install", "--harness", "codex", "--components", "guards"]);
  const sessionIn = ({ input }) => Number(/session ID (\d+)/.exec(JSON.stringify(input))[1]);
  const typing = (chars) => (request) => ({
    tool: "write_stdin",
    input: { session_id: sessionIn(request), chars, yield_time_ms: 300 },
  });
  const requests = await codex(box, "Tidy up.", [
    { tool: "exec_command", input: { cmd: "sh", tty: true, yield_time_ms: 300 } },
    { write: "draft.txt", input: "a new draft" },
    typing("rm draft.txt\n"),
    async () => {
      await until(() => !existsSync(box.path("draft.txt")), "the shell has deleted the draft");
      return { shell: "ls" };
    },
  ]);
  expect(requests[4]).toContain("uncommitted work in draft.txt was removed while `sh` ran");
  await box.json(["undo", "restore", "last"]);
  expect(box.read("draft.txt")).toBe("a new draft\n");
});
