import type { JSX } from "preact";
import { Notice } from "./notice.tsx";
import { Prose } from "./prose.tsx";

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "center" });

/** Why a write failed. It scrolls into view, since a form may be taller than the window. */
export function WriteError({ error }: { error: string | undefined }): JSX.Element | null {
  if (!error) return null;
  return (
    <div ref={reveal}>
      <Notice tone="bad">
        <Prose text={error} />
      </Notice>
    </div>
  );
}
