import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWrite } from "../core/use-write.ts";
import { shortActor } from "../core/words.ts";
import { Question } from "../parts/dialog.tsx";
import { Difference } from "../parts/difference.tsx";
import { Notice } from "../parts/notice.tsx";
import { announce } from "../parts/toast.tsx";
import { WriteError } from "../parts/write-error.tsx";
import { clashesIn, type Draft, dropIfBlank, setDraft } from "./drafts.ts";
import { type Shown, SideEffects } from "./effects.tsx";
import { FIELDS, type Field, LABELS, textOf } from "./fields.ts";
import { saveDraft } from "./saving.ts";

const BOXES: Record<Field, { rows: number; hint: string }> = {
  gist: { rows: 3, hint: "The headline that agents are shown" },
  content: { rows: 9, hint: "The conditions and the fix" },
  files: { rows: 2, hint: "Paths or globs, one a line" },
  commands: { rows: 2, hint: "First words, one command a line" },
};

export function Editor({ memory, draft }: { memory: Shown; draft: Draft }): JSX.Element {
  const { id } = memory;
  const form = useRef<HTMLFormElement>(null);
  const { send, isSent: isSaving, error } = useWrite();
  const [isDiscarding, setIsDiscarding] = useState(false);
  const clashes = isSaving ? [] : clashesIn(draft, memory);
  const close = (): void => setDraft(id, undefined);

  // One that comes back with a draft leaves the focus in the list.
  useLayoutEffect(() => {
    if (draft.length === 0) form.current?.querySelector("textarea")?.focus();
    return () => dropIfBlank(id);
  }, []);

  function type(field: Field, text: string): void {
    const base = draft.find((edit) => edit.field === field)?.base ?? textOf(memory, field);
    const others = draft.filter((edit) => edit.field !== field);
    setDraft(id, text === textOf(memory, field) ? others : [...others, { field, base, text }]);
  }

  const save = (edits: Draft): Promise<void> =>
    send(async () => {
      if (edits.length > 0) announce(await saveDraft(id, edits));
      close();
    });

  return (
    <>
      <form
        class="stack"
        ref={form}
        aria-label="Edit the memory"
        onSubmit={(event) => {
          event.preventDefault();
          void save(draft);
        }}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && save(draft)}
      >
        <div class="quiet small">
          <p>Saving makes version {memory.version + 1}, and writes only the fields that you change.</p>
          <SideEffects memory={memory} />
        </div>
        {FIELDS.map((field) => (
          <label key={field} class="field">
            <span>
              {LABELS[field]} <small>{BOXES[field].hint}</small>
            </span>
            <textarea
              name={field}
              rows={BOXES[field].rows}
              readOnly={isSaving}
              value={draft.find((edit) => edit.field === field)?.text ?? textOf(memory, field)}
              onInput={(event) => type(field, event.currentTarget.value)}
            />
          </label>
        ))}
        {clashes.map(({ field, base }) => (
          <Notice key={field} tone="warn">
            <strong>
              The {field} changed while you were editing, last by {shortActor(memory.author)}.
            </strong>
            <Difference before={base} after={textOf(memory, field)} />
            Work that into your text above if it should stay.
          </Notice>
        ))}
        <WriteError error={error} />
        <div class="actions">
          {clashes.length > 0 ? (
            <button
              key="over"
              type="button"
              class="button solid warn"
              onClick={() => save(draft.map((edit) => ({ ...edit, base: textOf(memory, edit.field) })))}
            >
              Save mine over that
            </button>
          ) : (
            <button key="save" type="submit" class="button solid busy" aria-disabled={isSaving}>
              Save
            </button>
          )}
          <button type="button" class="button" onClick={() => (draft.length > 0 ? setIsDiscarding(true) : close())}>
            Cancel
          </button>
        </div>
      </form>
      {isDiscarding && (
        <Question
          title="Discard your edit?"
          verb="Discard"
          isGrave
          onYes={close}
          onClose={() => setIsDiscarding(false)}
        >
          <p>What you typed has not been saved.</p>
        </Question>
      )}
    </>
  );
}
