import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { linkWith, slideTo, useRoute } from "../core/route.ts";
import { Icon } from "./icon.tsx";

const PAUSE_MS = 180;

/** The address's `q`, which is undefined when blank. */
export const useQuery = (): string | undefined => useRoute().params.q?.trim() || undefined;

export function SearchBox({ label }: { label: string }): JSX.Element {
  const { q = "" } = useRoute().params;
  const [text, setText] = useState(q);
  const sent = useRef(q);
  // Only a change from elsewhere, such as the back button, replaces what is being typed.
  useLayoutEffect(() => {
    if (q !== sent.current) setText(q);
    sent.current = q;
  }, [q]);
  useEffect(() => {
    if (text === sent.current) return;
    const timer = setTimeout(() => {
      sent.current = text;
      slideTo(linkWith({ q: text, page: undefined }));
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        data-key="/"
        aria-label={label}
        placeholder={label}
        value={text}
        spellcheck={false}
        autocomplete="off"
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <kbd>/</kbd>
    </label>
  );
}
