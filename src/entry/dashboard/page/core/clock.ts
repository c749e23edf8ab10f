import { useEffect, useState } from "preact/hooks";

/** The time, redrawn this often. */
export function useNow(everyMs: number): number {
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = setInterval(() => document.hidden || redraw({}), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
