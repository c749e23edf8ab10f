import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Question } from "../parts/dialog.tsx";
import { announce } from "../parts/toast.tsx";
import { setDraft } from "./drafts.ts";
import { type Shown, SideEffects } from "./effects.tsx";
import { confirm, retire, share, togglePin } from "./saving.ts";

const PIN = { shortcut: "p", write: togglePin };

const WRITES = {
  Confirm: { shortcut: "c", write: confirm, effect: "It will count as checked against the project as it is now." },
  Pin: { ...PIN, effect: "It will open every session, as far as there is room." },
  Unpin: { ...PIN, effect: "Sessions will no longer open with it for being pinned." },
  Share: {
    shortcut: "s",
    write: share,
    effect: "It will be written to a file under .rutter/memories/. Teammates have it once you commit that.",
  },
  Retire: { shortcut: "x", write: retire, effect: "Agents will no longer be shown it. Its history is kept." },
};

type Verb = keyof typeof WRITES;

function Action({ label, shortcut, onClick }: { label: string; shortcut: string; onClick(): void }): JSX.Element {
  return (
    <button
      type="button"
      class="button"
      data-key={shortcut}
      aria-label={label}
      aria-keyshortcuts={shortcut}
      onClick={onClick}
    >
      {label} <kbd>{shortcut}</kbd>
    </button>
  );
}

function WriteQuestion({ verb, seen, onClose }: { verb: Verb; seen: Shown; onClose(): void }): JSX.Element {
  const [reason, setReason] = useState("");
  const isRetiring = verb === "Retire";
  return (
    <Question
      title={`${verb} this memory?`}
      verb={verb}
      isGrave={isRetiring}
      onYes={() => WRITES[verb].write(seen, reason).then(announce)}
      onClose={onClose}
    >
      <blockquote>{seen.gist}</blockquote>
      <p>{WRITES[verb].effect}</p>
      <SideEffects memory={seen} isRetiring={isRetiring} />
      {isRetiring && (
        <label class="field">
          <span>
            Why it no longer holds <small>Optional</small>
          </span>
          <input type="text" value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
        </label>
      )}
    </Question>
  );
}

export function Actions({ memory }: { memory: Shown }): JSX.Element {
  const { id, pinned, shared, personal, stale, observed } = memory;
  // A question is about the memory as it was when it was put.
  const [asking, setAsking] = useState<{ verb: Verb; seen: Shown }>();
  const action = (verb: Verb): JSX.Element => (
    <Action label={verb} shortcut={WRITES[verb].shortcut} onClick={() => setAsking({ verb, seen: memory })} />
  );
  return (
    <div class="actions">
      {(stale.length > 0 || observed) && action("Confirm")}
      <Action label="Edit" shortcut="e" onClick={() => setDraft(id, [])} />
      {action(pinned ? "Unpin" : "Pin")}
      {!shared && !personal && action("Share")}
      {action("Retire")}
      {asking && <WriteQuestion {...asking} onClose={() => setAsking(undefined)} />}
    </div>
  );
}
