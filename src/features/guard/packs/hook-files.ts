// Where an install puts its hooks, from a project's root.

export const CLAUDE_HOOK_FILES = [".claude/settings.local.json", ".claude/settings.json"];

export const OTHER_HOOK_FILES = [
  ".codex/hooks.json",
  ".gemini/settings.json",
  ".cursor/hooks.json",
  ".kiro/hooks/rutter.json",
  ".github/hooks/rutter.json",
  ".opencode/plugins/rutter.js",
  ".pi/extensions/rutter.js",
];
