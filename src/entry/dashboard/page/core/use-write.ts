import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../../../core/base/failure.ts";

export interface Write {
  /** Does nothing while one is under way, or once one has succeeded. */
  send(work: () => unknown): Promise<void>;
  isSent: boolean;
  error?: string;
}

/** For a form that closes when its one write has been made. */
export function useWrite(): Write {
  // A second click can come before the form is drawn again.
  const isTaken = useRef(false);
  const [state, setState] = useState<Omit<Write, "send">>({ isSent: false });
  async function send(work: () => unknown): Promise<void> {
    if (isTaken.current) return;
    isTaken.current = true;
    setState({ isSent: true });
    try {
      await work();
    } catch (failure) {
      isTaken.current = false;
      setState({ isSent: false, error: messageOf(failure) });
    }
  }
  return { ...state, send };
}
