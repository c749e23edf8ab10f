// Runs the project's own copy of Claude Code: empty environment, the sandbox's home, a dummy key, a scripted model.
import { join } from "node:path";
import { ROOT, runProcess } from "../support/sandbox.ts";
import { scriptedModel } from "./scripted-model.ts";

const CLAUDE = join(ROOT, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);

/** Returns the requests that the model was sent. */
export async function claude(box, prompt, { cwd = box.repo, args = [], bypass = false, ...script } = {}) {
  using model = scriptedModel(script);
  const env = {
    ...box.env,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "sk-ant-dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  };
  const permissions = bypass ? ["--dangerously-skip-permissions"] : ["--permission-mode", "default"];
  // Only an ordinary user may bypass permissions, so root runs this as one, in a user namespace.
  const asUser = bypass && process.getuid() === 0 ? ["unshare", "--map-user=1000", "--map-group=1000"] : [];
  const { code, stdout, stderr } = await runProcess([...asUser, CLAUDE, "-p", prompt, ...permissions, ...args], {
    cwd,
    env,
  });
  if (code !== 0) throw new Error(`Claude Code exited ${code}: ${stderr}${stdout}`);
  return model;
}

/** What a person does once in an interactive session. Until then Claude Code ignores a project's approvals. */
export function acceptTrustDialog(box) {
  const path = join(box.home, ".claude.json");
  const state = JSON.parse(box.read(path));
  state.projects[box.repo].hasTrustDialogAccepted = true;
  box.write(path, JSON.stringify(state, null, 2));
}

export const textOf = (request) => JSON.stringify(request.messages);

export function toolResults(request) {
  const blocks = request.messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  return blocks.filter(({ type }) => type === "tool_result").map(({ content }) => JSON.stringify(content));
}
