import { useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "../../../../core/base/failure.ts";
import { call, changes, type InputOf, type Name, type OutputOf } from "./api.ts";
import { connection } from "./connection.ts";
import { useAwaited } from "./drawing.ts";
import { useShared } from "./shared.ts";

/** How often a view reads again while it can be seen. */
export const PACE = { live: 1500, steady: 5000, rare: 3_600_000 };

/** A slow call is repeated less often, so that it takes about a tenth of the time. */
const REST_FOR_EACH_MS = 10;

export interface Answer<Data> {
  /** The last that came, which may be for an earlier input. */
  data?: Data;
  error?: string;
  isPending: boolean;
}

export function useCall<Called extends Name>(
  name: Called,
  input: InputOf<Called>,
  everyMs = PACE.steady,
): Answer<OutputOf<Called>> {
  const asked = JSON.stringify(input);
  const [last, setLast] = useState<{ asked?: string; data?: OutputOf<Called>; error?: string }>({});
  const changeCount = useShared(changes);
  const isOpen = useShared(connection) === "open";

  useEffect(() => {
    if (!isOpen) return;
    const ending = new AbortController();
    const { signal } = ending;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let lastTookMs = 0;

    function readWhenSeen(): void {
      if (document.hidden) document.addEventListener("visibilitychange", readWhenSeen, { once: true, signal });
      else void read();
    }

    async function read(): Promise<void> {
      const startedAt = Date.now();
      const outcome = await call(name, JSON.parse(asked)).then(
        (data) => ({ data, error: undefined }),
        // What has been erased must leave the screen too.
        (error) => ({ error: messageOf(error), ...(codeOf(error) === "not_found" && { data: undefined }) }),
      );
      if (signal.aborted) return;
      setLast((before) => {
        const next = { ...(before.asked === asked && before), asked, ...outcome };
        return JSON.stringify(next) === JSON.stringify(before) ? before : next;
      });
      // One late answer may only mean that the server or the machine was suspended.
      const tookMs = Date.now() - startedAt;
      timer = setTimeout(readWhenSeen, Math.max(everyMs, REST_FOR_EACH_MS * Math.min(tookMs, lastTookMs)));
      lastTookMs = tookMs;
    }

    void read();
    return () => {
      ending.abort();
      clearTimeout(timer);
    };
  }, [name, asked, everyMs, changeCount, isOpen]);

  const isPending = last.asked !== asked;
  useAwaited(isPending);
  return { data: last.data, error: last.error, isPending };
}
