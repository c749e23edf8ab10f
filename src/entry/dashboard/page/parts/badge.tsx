import type { ComponentChildren, JSX } from "preact";
import type { Figure } from "../../../../core/operation/overview.ts";

export type Tone = NonNullable<Figure["tone"]> | "plain";

export function Badge({
  tone = "plain",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}
