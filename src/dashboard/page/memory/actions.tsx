import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Marked, Memory } from "../../../memory/record.ts";
import { change } from "../core/api.ts";
import { Question } from "../parts/dialog.tsx";
import { announce, attempt } from "../parts/toast.tsx";
import { setDraft } from "./drafts.ts";
import { retire } from "./saving.ts";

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
  const { id, gist, pinned, shared, stale } = memory;
  const [asking, setAsking] = useState<"share" | "retire">();
  const [reason, setReason] = useState("");
  const onClose = (): void => setAsking(undefined);

  const confirm = async (): Promise<string> => {
    await change("memory_confirm", { id });
    return "Confirmed: it holds for the files as they are now.";
  };
  const pin = async (): Promise<string> =>
    (await change("memory_pin", { id, off: pinned })).pinned ? "Pinned: it opens every session." : "Unpinned.";
  const share = async (): Promise<void> =>
    announce(`Wrote ${(await change("memory_share", { id })).path}. Commit it for the team.`);

  return (
    <div class="actions">
      {stale.length > 0 && <Action label="Confirm" shortcut="c" onClick={() => attempt(confirm)} />}
      <Action label="Edit" shortcut="e" onClick={() => setDraft(id, [])} />
      <Action label={pinned ? "Unpin" : "Pin"} shortcut="p" onClick={() => attempt(pin)} />
      {!shared && <Action label="Share" shortcut="s" onClick={() => setAsking("share")} />}
      <Action label="Retire" shortcut="x" onClick={() => setAsking("retire")} />
      {asking === "share" && (
        <Question title="Share this memory?" verb="Share" onYes={share} onClose={onClose}>
          <blockquote>{gist}</blockquote>
          <p>
            It is written to a file under <code>.rutter/memories/</code>. Teammates have it once you commit that.
          </p>
        </Question>
      )}
      {asking === "retire" && (
        <Question
          title="Retire this memory?"
          verb="Retire"
          isGrave
          onYes={() => retire(memory, reason).then(announce)}
          onClose={onClose}
        >
          <blockquote>{gist}</blockquote>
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
