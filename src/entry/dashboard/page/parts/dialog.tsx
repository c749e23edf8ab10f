import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../../core/base/failure.ts";
import { Notice } from "./notice.tsx";
import { Prose } from "./prose.tsx";

interface Props {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

/** Open while it is drawn. The browser holds the focus in it, and gives that back. */
export function Dialog({ title, onClose, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

/** It stays open, with what was typed in it, if the deed fails. */
export function Question({
  verb,
  isGrave,
  onYes,
  children,
  ...dialog
}: Props & { verb: string; isGrave?: boolean; onYes(): unknown }): JSX.Element {
  const [error, setError] = useState<string>();
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    try {
      await onYes();
      dialog.onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  }
  return (
    <Dialog {...dialog}>
      <form class="stack" onSubmit={submit}>
        {children}
        {error && (
          <Notice tone="bad">
            <Prose text={error} />
          </Notice>
        )}
        <div class="actions end">
          <button type="button" class="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button type="submit" class={`button solid ${isGrave ? "bad" : "busy"}`}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
