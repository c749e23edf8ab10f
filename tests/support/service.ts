// Speaks to the service as Rutter's own processes do, with no process to start for each request.
import { ask } from "../../src/entry/service/socket.ts";

const PATIENCE_MS = 120_000;

export const socketOf = ({ socket }, part) => socket.replace(/\w+\.sock$/, `${part}.sock`);

export const askService = (box, socket, job) =>
  ask(socket, Promise.resolve(job), PATIENCE_MS, async () => {}, {
    variables: box.env,
    cwd: box.repo,
    parentPid: process.pid,
  });

export const hookJob = (payload, args = ["--components", "all"]) => ({
  kind: "hook",
  role: "guard",
  args,
  payload: JSON.stringify(payload),
  delivery: crypto.randomUUID(),
});
