import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CancelledNotificationSchema, isJSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";

/** Over HTTP each request has a server of its own, so a cancellation arrives at another than its call did. */
export class RunningCalls {
  private readonly byKey = new Map<string, AbortController>();

  /** Call once the transport is connected. `stop` is aborted when this client cancels a call that came over it. */
  watch(transport: Transport, client: string, stop: AbortController): Disposable {
    const pass = transport.onmessage;
    transport.onmessage = (message, extra) => {
      const cancelled = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (cancelled !== undefined) this.byKey.get(JSON.stringify([client, cancelled]))?.abort();
      if (isJSONRPCRequest(message)) this.byKey.set(JSON.stringify([client, message.id]), stop);
      pass?.(message, extra);
    };
    return {
      [Symbol.dispose]: () => {
        for (const [key, its] of this.byKey) if (its === stop) this.byKey.delete(key);
      },
    };
  }
}
