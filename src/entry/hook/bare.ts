// `rutter` with no arguments. Some agents run another's hooks without their arguments, and block a call whose hook
// prints anything but JSON.

import { within } from "../../core/base/pause.ts";
import { PAYLOAD_LIMIT } from "../service/protocol.ts";

/** A harness writes its payload as it starts the hook. */
const PATIENCE_MS = 200;

/** Undefined unless standard input holds a hook's payload. It need not end, nor say anything. */
export async function payloadOnStdin(): Promise<string | undefined> {
  if (process.getBuiltinModule("node:tty").isatty(0)) return undefined;
  const [reader, decoder] = [Bun.stdin.stream().getReader(), new TextDecoder()];
  for (let text = ""; /^\s*(?:\{|$)/.test(text) && text.length <= PAYLOAD_LIMIT; ) {
    const bytes = (await within(PATIENCE_MS, reader.read()))?.value;
    if (!bytes) break;
    text += decoder.decode(bytes, { stream: true });
    if (!text.trimEnd().endsWith("}")) continue;
    try {
      return "hook_event_name" in JSON.parse(text) ? text : undefined;
    } catch {
      // There is more to come.
    }
  }
  return undefined;
}
