import type { JSX } from "preact";
import { Icon } from "./icon.tsx";
import { attempt } from "./toast.tsx";

/** The dashboard runs no command. It hands one over. */
export function Command({ text }: { text: string }): JSX.Element {
  const copy = (): Promise<unknown> => attempt(() => navigator.clipboard.writeText(text).then(() => "Copied."));
  return (
    <span class="command">
      <code>{text}</code>
      <button type="button" onClick={copy} aria-label={`Copy ${text}`} title="Copy">
        <Icon name="copy" />
      </button>
    </span>
  );
}
