import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Marked, Memory } from "../../../../features/memory/index.ts";
import { change } from "../core/api.ts";
import { Question } from "../parts/dialog.tsx";
import { announce, attempt } from "../parts/toast.tsx";
import { setDraft } from "./drafts.ts";
import { retire, share } from "./saving.ts";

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

export function Actions({ memory }: { memory: Marked<Memory> }): JSX.Element {
  const { id, pinned, shared, stale } = memory;
  // A question is about the memory as it was when it was put.
  const [asking, setAsking] = useState<{ to: "share" | "retire"; seen: Memory }>();
  const [reason, setReason] = useState("");
  const onClose = (): void => setAsking(undefined);

  const confirm = async (): Promise<string> => {
    await change("memory_confirm", { id });
    return "Confirmed: it holds for the files as they are now.";
  };
  const pin = async (): Promise<string> => {
    const { pinned: isPinned, pins_left_out } = await change("memory_pin", { id, off: pinned });
    if (!isPinned) return "Unpinned.";
    if (pins_left_out.includes(id)) return "Pinned, but a session's start has no room for it. Unpin another.";
    const others =
      pins_left_out.length > 0
        ? ` There is no room for ${pins_left_out.slice(0, 5).join(", ")}${pins_left_out.length > 5 ? " and more" : ""}.`
        : "";
    return `Pinned: it opens every session.${others}`;
  };

  return (
    <div class="actions">
      {stale.length > 0 && <Action label="Confirm" shortcut="c" onClick={() => attempt(confirm)} />}
      <Action label="Edit" shortcut="e" onClick={() => setDraft(id, [])} />
      <Action label={pinned ? "Unpin" : "Pin"} shortcut="p" onClick={() => attempt(pin)} />
      {!shared && <Action label="Share" shortcut="s" onClick={() => setAsking({ to: "share", seen: memory })} />}
      <Action label="Retire" shortcut="x" onClick={() => setAsking({ to: "retire", seen: memory })} />
      {asking?.to === "share" && (
        <Question
          title="Share this memory?"
          verb="Share"
          onYes={() => share(asking.seen).then(announce)}
          onClose={onClose}
        >
          <blockquote>{asking.seen.gist}</blockquote>
          <p>
            It is written to a file under <code>.rutter/memories/</code>. Teammates have it once you commit that.
          </p>
        </Question>
      )}
      {asking?.to === "retire" && (
        <Question
          title="Retire this memory?"
          verb="Retire"
          isGrave
          onYes={() => retire(asking.seen, reason).then(announce)}
          onClose={onClose}
        >
          <blockquote>{asking.seen.gist}</blockquote>
          <p>
            Agents will no longer be shown it. Its history is kept{shared ? ", and its shared file is deleted" : ""}.
          </p>
          <label class="field">
            <span>
              Why it no longer holds <small>Optional</small>
            </span>
            <input type="text" value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
          </label>
        </Question>
      )}
    </div>
  );
}
