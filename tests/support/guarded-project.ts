import { join } from "node:path";
import { BINARY, Sandbox } from "./sandbox.ts";

const TRACKED = ["README.md", "package.json", "src/app.ts", "src/util.py", "docs/guide.md"];

/** The project that the labelled commands assume: every tracked file changed, one untracked, some ignored, a stash. */
export function guardedProject({ dirty = true, ...options } = {}) {
  const box = new Sandbox({ model: false, ...options });
  for (const file of TRACKED) box.write(file, "first\n");
  box.write(".gitignore", ".env\nnode_modules/\ndist/\n");
  box.git("add", ".");
  box.git("commit", "--quiet", "--message", "Add files");
  box.git("branch", "--move", "main");
  for (const file of [".env", "node_modules/left-pad/index.js", "dist/app.js"]) box.write(file, "ignored\n");
  if (!dirty) return box;
  box.write("README.md", "stashed\n");
  box.git("stash", "--quiet");
  for (const file of [...TRACKED, "notes.txt"]) box.write(file, "changed\n");
  return box;
}

export const toolCall = (cwd, tool_name, tool_input, more) => ({
  hook_event_name: "PreToolUse",
  session_id: "s",
  cwd,
  tool_name,
  tool_input,
  ...more,
});

/** What `rutter-guard` says of a tool call, or of a command. The command is only ever a string in the payload. */
export async function judged(box, call, options) {
  const payload = typeof call === "string" ? toolCall(box.repo, "Bash", { command: call }) : call;
  const { output, context } = await box.hook(payload, { binary: `${BINARY}-guard`, ...options });
  const { permissionDecision = "pass", permissionDecisionReason = "" } = output.hookSpecificOutput ?? {};
  const rules = [...permissionDecisionReason.matchAll(/^Rutter \(([\w-]+)\)/gm)].map(([, rule]) => rule);
  return { decision: permissionDecision, reason: permissionDecisionReason, rules, context };
}

export const casesIn = async (name) =>
  Bun.JSONL.parse(await Bun.file(join(import.meta.dir, `../fixtures/guard-${name}.jsonl`)).text());

export const isRight = ({ expect }, decision) =>
  expect === "allow" ? decision === "pass" : expect === "deny" ? decision === "deny" : decision !== "pass";
