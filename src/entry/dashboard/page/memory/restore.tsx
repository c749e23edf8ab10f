import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Version } from "../../../../features/memory/index.ts";
import { Question } from "../parts/dialog.tsx";
import { announce } from "../parts/toast.tsx";
import { FieldChanges, type Shown, SideEffects } from "./effects.tsx";
import { changedFields } from "./fields.ts";
import { restore } from "./saving.ts";

interface Props {
  memory: Shown;
  version: Version;
  look: "button" | "link";
  label: string;
}

/** Is not drawn where restoring would be refused, or would change nothing. */
export function Restore({ memory, version, look, label }: Props): JSX.Element | null {
  // The question is about the memory as it was when it was put.
  const [seen, setSeen] = useState<Shown>();
  const isSame = memory.state === "live" && changedFields(memory, version).length === 0;
  if (!seen && (memory.shared || version.state !== "live" || isSame)) return null;
  return (
    <>
      <button type="button" class={look} onClick={() => setSeen(memory)}>
        {label}
      </button>
      {seen && (
        <Question
          title={`Restore version ${version.version}?`}
          verb="Restore"
          onYes={() => restore(seen, version.version).then(announce)}
          onClose={() => setSeen(undefined)}
        >
          {seen.state !== "live" && (
            <>
              <blockquote>{version.gist}</blockquote>
              <p>It comes back as a private memory, and agents will be shown it again. You can then share it.</p>
            </>
          )}
          <FieldChanges before={seen} after={version} />
          <p>This becomes version {seen.version + 1}. The others stay in the history.</p>
          <SideEffects memory={seen} />
        </Question>
      )}
    </>
  );
}
