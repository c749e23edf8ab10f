import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Version } from "../../../../features/memory/index.ts";
import { linkWith } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { counted } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Facts, focusPanel } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { Output } from "../parts/output.tsx";
import { Prose } from "../parts/prose.tsx";
import { Legend } from "../parts/states.tsx";
import { Actions } from "./actions.tsx";
import { type Draft, setDraft, useDrafts } from "./drafts.ts";
import { Editor } from "./editor.tsx";
import type { Shown } from "./effects.tsx";
import { History } from "./history.tsx";
import { PushesOfOne } from "./pushes.tsx";
import { Restore } from "./restore.tsx";
import { traitsOf } from "./traits.tsx";

function Reading({ memory, lastLive }: { memory: Shown; lastLive: Version | undefined }): JSX.Element {
  const { gist, content, state, reason, stale, anchors, shared, superseded_by, usage } = memory;
  return (
    <>
      <h2 class="text">{gist}</h2>
      <p class="text">{content}</p>
      <Legend of="memory" shown={traitsOf(memory)} />
      {state !== "live" && reason && (
        <Notice tone="warn">
          <strong>Why it was {state}:</strong> {reason}
        </Notice>
      )}
      {stale.length > 0 && (
        <Notice tone="warn">
          <strong>This may no longer hold.</strong>{" "}
          {stale.map(({ path, state: drift }) => (
            <span key={path}>
              <code>{path}</code> {drift === "gone" ? "is gone" : "has changed"}.{" "}
            </span>
          ))}
          Check it, then confirm, edit or retire it.
        </Notice>
      )}
      {memory.left_out && (
        <Notice tone="warn">
          <strong>Sessions do not open with this pin.</strong> There is no room for it. Unpin another, or shorten their
          gists.
        </Notice>
      )}
      {state === "live" ? (
        <Actions memory={memory} />
      ) : (
        lastLive && (
          <div class="actions">
            <Restore memory={memory} version={lastLive} look="button" label="Bring it back" />
          </div>
        )
      )}
      <Facts
        of={{
          "Replaced by": superseded_by && <a href={linkWith({ id: superseded_by })}>{superseded_by}</a>,
          Anchors:
            anchors.length > 0 &&
            anchors.map(({ kind, at }) => (
              <code key={`${kind} ${at}`} class="token" title={kind}>
                {at}
              </code>
            )),
          "Shared in": shared && <code>{shared}</code>,
          Use:
            usage.pushed + usage.fetched === 0
              ? "Never pushed or fetched"
              : `Pushed ${counted(usage.pushed, "time")} for about ${counted(usage.tokens, "token")}, fetched ${counted(usage.fetched, "time")}`,
        }}
      />
    </>
  );
}

function Orphan({ id, draft, problem = "" }: { id: string; draft: Draft; problem?: string }): JSX.Element {
  return (
    <div class="loaded">
      <Notice tone="bad">
        <Prose text={`${problem} This tab still has what you typed.`} />
      </Notice>
      {draft.map(({ field, text }) => (
        <Output key={field} text={text} />
      ))}
      <button type="button" class="button" onClick={() => setDraft(id, undefined)}>
        Discard it
      </button>
    </div>
  );
}

export function MemoryDetail({ id }: { id: string }): JSX.Element {
  const drafts = useDrafts();
  const answer = useCall("memory_show", { id });
  const history = useCall("memory_history", { id });
  const lastLive = history.data?.versions.findLast(({ state }) => state === "live");
  // An action may take away the button that had the focus.
  useEffect(() => {
    if (document.activeElement === document.body) focusPanel();
  }, [answer.data, drafts]);
  const orphan = answer.error && !answer.data ? drafts[id] : undefined;
  if (orphan) return <Orphan id={id} draft={orphan} problem={answer.error} />;
  return (
    <Loaded answer={answer}>
      {(memory) => {
        const draft = drafts[memory.id];
        return (
          <>
            <div class="meta">
              <code>{memory.id}</code>
              <Ago at={memory.updated_at} />
            </div>
            {draft ? <Editor memory={memory} draft={draft} /> : <Reading memory={memory} lastLive={lastLive} />}
            <History memory={memory} answer={history} />
            <PushesOfOne id={memory.id} />
          </>
        );
      }}
    </Loaded>
  );
}
