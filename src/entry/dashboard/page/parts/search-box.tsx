import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { whenDrawn } from "../core/drawing.ts";
import { focusFirstRow } from "../core/keys.ts";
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
  function search(): void {
    sent.current = text;
    // In a narrow window an open panel would hide the results.
    slideTo(linkWith({ q: text, page: undefined, id: undefined }));
  }
  useEffect(() => {
    const timer = setTimeout(() => text !== sent.current && search(), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  function goToResults(event: KeyboardEvent): void {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    search();
    whenDrawn(focusFirstRow);
  }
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
        onKeyDown={goToResults}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <kbd>/</kbd>
    </label>
  );
}
