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
    // Not `readStdin`, whose two modules would load before every tool call.
    bytes = await Bun.stdin.slice(0, PAYLOAD_LIMIT + 1).bytes();
    const value = bytes.length > PAYLOAD_LIMIT ? undefined : JSON.parse(new TextDecoder().decode(bytes));
    return { value, bytes: bytes.length };
  } catch (error) {
    return { value: undefined, bytes: bytes?.length ?? PAYLOAD_LIMIT, error: bytes && error };
  }
}
