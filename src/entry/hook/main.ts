// A hook's process. It hands the payload to the service, and loads the pipeline only if no answer comes from there.

import { deferCompiling } from "../../core/base/start-up.ts";
import type { Output } from "../../harness/harness.ts";
import { isSocketDirPrivate, socketPath } from "../service/address.ts";
import type { Job } from "../service/protocol.ts";
import { HOOK_PATIENCE_MS, PAYLOAD_LIMIT } from "../service/protocol.ts";
import { ask } from "../service/socket.ts";

/** Anything larger would bloat the service. */
const RELAY_LIMIT = 1024 * 1024;

async function print({ stdout, refusal }: Output): Promise<void> {
  // Unlike console.log, this fails when nobody is left to read it.
  if (stdout) await Bun.write(Bun.stdout, `${stdout}\n`);
  if (refusal) await Bun.write(Bun.stderr, `${refusal}\n`);
  process.exitCode = refusal ? 2 : 0;
}

async function readPayload(): Promise<string | null> {
  const bytes = await Bun.stdin.slice(0, PAYLOAD_LIMIT + 1).bytes();
  return bytes.length > PAYLOAD_LIMIT ? null : new TextDecoder().decode(bytes);
}

/** Always ends with status 0, but for a harness's own way to refuse: any other would block the turn or show an error in it. */
export async function runHook(role: string, args: string[], given?: string): Promise<void> {
  try {
    const [isPrivate, read] = [isSocketDirPrivate(), given ?? readPayload()];
    const delivery = `${Date.now()}-${process.pid}`;
    const job = Promise.all([isPrivate, read]).then(([maySend, payload]): Job | undefined =>
      maySend && payload !== null && payload.length <= RELAY_LIMIT
        ? { kind: "hook", role, args, payload, delivery }
        : undefined,
    );
    let isPrinted = false;
    function pass(output: unknown): Promise<void> {
      isPrinted = true;
      return print(output as Output).catch(() => process.exit(0));
    }
    const reply = await ask(socketPath("hooks"), job, HOOK_PATIENCE_MS, pass);
    if (typeof reply !== "string") return;
    deferCompiling();
    const { answerAlone } = await import("./alone.ts");
    // A service that ends after its answer has been printed leaves the recording to be done.
    const deliver = isPrinted ? async (): Promise<void> => {} : print;
    await answerAlone({ role, args, payload: await read, delivery }, deliver, reply === "absent");
  } finally {
    process.exit();
  }
}
