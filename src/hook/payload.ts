import { readStdin } from "../base/stdin.ts";

const PAYLOAD_LIMIT = 32 * 1024 * 1024;

export interface Payload {
  /** Undefined when it is too large to read. */
  value: unknown;
  bytes: number;
  /** Why it is no JSON, if it is not. */
  error?: unknown;
}

export async function readPayload(): Promise<Payload> {
  let bytes: Uint8Array | undefined;
  try {
    bytes = await readStdin(PAYLOAD_LIMIT);
    return { value: JSON.parse(new TextDecoder().decode(bytes)), bytes: bytes.length };
  } catch (error) {
    return { value: undefined, bytes: bytes?.length ?? PAYLOAD_LIMIT, error: bytes && error };
  }
}
