import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWrite } from "../core/use-write.ts";
import { WriteError } from "./write-error.tsx";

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
  const { send, isSent, error } = useWrite();
  function submit(event: Event): void {
    event.preventDefault();
    void send(async () => {
      await onYes();
      dialog.onClose();
    });
  }
  return (
    <Dialog {...dialog}>
      <form class="stack" onSubmit={submit}>
        {children}
        <WriteError error={error} />
        <div class="actions end">
          <button type="button" class="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button
            type="submit"
            class={`button solid ${isGrave ? "bad" : "busy"}`}
            aria-disabled={isSent}
            autofocus={!isGrave}
          >
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
