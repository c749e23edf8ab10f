import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { messageOf } from "../../../../core/base/failure.ts";
import { Shared, useShared } from "../core/shared.ts";
import { Notice } from "./notice.tsx";
import { Prose } from "./prose.tsx";

const SHOWN_MS = { good: 4000, bad: 12_000 };

const toast = new Shared<{ text: string; tone: "good" | "bad" } | undefined>(undefined);

export const announce = (text: string): void => toast.set({ text, tone: "good" });

/** Says how it went: in the words that `work` returns, or in its error's. */
export const attempt = (work: () => Promise<string>): Promise<void> =>
  work().then(announce, (error) => toast.set({ text: messageOf(error), tone: "bad" }));

export function Toast(): JSX.Element {
  const shown = useShared(toast);
  useEffect(() => {
    const timer = shown && setTimeout(() => toast.set(undefined), SHOWN_MS[shown.tone]);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toast" role="status">
      {shown && (
        <Notice tone={shown.tone}>
          <Prose text={shown.text} />
        </Notice>
      )}
    </div>
  );
}
