import type { JSX } from "preact";
import type { OutputOf } from "../core/api.ts";
import { linkWith } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { counted } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Facts } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Notice } from "../parts/notice.tsx";
import { Actions } from "./actions.tsx";
import { useDrafts } from "./drafts.ts";
import { Editor } from "./editor.tsx";
import { History } from "./history.tsx";
import { PushesOfOne } from "./pushes.tsx";
import { Traits } from "./traits.tsx";

function Reading({ memory }: { memory: OutputOf<"memory_show"> }): JSX.Element {
  const { gist, content, state, stale, anchors, shared, superseded_by, usage } = memory;
  return (
    <>
      <h2 class="text">{gist}</h2>
      <p class="text">{content}</p>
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
      {state === "live" && <Actions memory={memory} />}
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

export function MemoryDetail({ id }: { id: string }): JSX.Element {
  const drafts = useDrafts();
  return (
    <Loaded answer={useCall("memory_show", { id })}>
      {(memory) => {
        const draft = drafts[memory.id];
        return (
          <>
            <div class="meta">
              <code>{memory.id}</code>
              <Ago at={memory.updated_at} />
              <Traits memory={memory} />
            </div>
            {draft ? <Editor memory={memory} draft={draft} /> : <Reading memory={memory} />}
            <History memory={memory} />
            <PushesOfOne id={memory.id} />
          </>
        );
      }}
    </Loaded>
  );
}
