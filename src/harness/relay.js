import { execFile } from "node:child_process";

export const INSTALLED = {};

/** Gives an event to Rutter, and resolves to its answer. A hook that fails has no answer, and never breaks the turn. */
export function relay(name, event) {
  const hook = INSTALLED.hooks[name];
  if (!hook) return Promise.resolve({});
  const [program, ...args] = hook.command;
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: hook.seconds * 1000 }, (_error, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: name, ...event }));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}
