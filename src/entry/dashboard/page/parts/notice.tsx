import type { ComponentChildren, JSX } from "preact";
import type { Tone } from "./badge.tsx";
import { Icon } from "./icon.tsx";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "good" ? "done" : "alert"} />
      <div>{children}</div>
    </div>
  );
}
