import { readStdin } from "../base/stdin.ts";

const PAYLOAD_LIMIT = 32 * 1024 * 1024;

export async function main(args: string[], defaultComponents = "memory"): Promise<void> {
  // Read on another thread while the rest loads. A failure is met where the payload is awaited.
  const payload = readStdin(PAYLOAD_LIMIT);
  payload.catch(() => {});
  await (await import("./run.ts")).runHook(args, defaultComponents, payload);
}
