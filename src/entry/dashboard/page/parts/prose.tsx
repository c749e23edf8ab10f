import type { JSX } from "preact";

/** Rutter's own messages mark commands with backticks. Stored text is never given to this. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}
