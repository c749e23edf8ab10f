import { useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "../../../../core/base/failure.ts";
import { call, changes, type InputOf, type Name, type OutputOf } from "./api.ts";
import { connection } from "./connection.ts";
import { useShared } from "./shared.ts";

/** How often a view reads again while it can be seen. */
export const PACE = { live: 1500, steady: 5000 };

/** A slow call is repeated less often, so that it takes a tenth of the time at most. */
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
      timer = setTimeout(readWhenSeen, Math.max(everyMs, REST_FOR_EACH_MS * (Date.now() - startedAt)));
    }

    void read();
    return () => {
      ending.abort();
      clearTimeout(timer);
    };
  }, [name, asked, everyMs, changeCount, isOpen]);

  return { data: last.data, error: last.error, isPending: last.asked !== asked };
}
