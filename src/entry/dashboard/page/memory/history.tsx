import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Memory, Version } from "../../../../features/memory/index.ts";
import { useCall } from "../core/use-call.ts";
import { capitalised, counted, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Question } from "../parts/dialog.tsx";
import { Difference } from "../parts/difference.tsx";
import { Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { announce } from "../parts/toast.tsx";
import { FIELDS, type Field, LABELS, textOf } from "./fields.ts";
import { restore } from "./saving.ts";

const SHOWN_AT_ONCE = 8;

const changedFields = (version: Version, before: Version | undefined): Field[] =>
  before ? FIELDS.filter((field) => textOf(version, field) !== textOf(before, field)) : [];

function whatHappened(version: Version, before: Version | undefined): string {
  if (!before) return "recorded";
  const steps = [
    changedFields(version, before).length > 0 && "edited",
    version.state !== before.state && (version.state === "live" ? "brought back" : version.state),
    version.pinned !== before.pinned && (version.pinned ? "pinned" : "unpinned"),
    version.tier !== before.tier && `moved to the ${version.tier.replace("_", "-")} tier`,
  ];
  return steps.filter(Boolean).join(", ") || "written again";
}

export function History({ memory: { id, shared } }: { memory: Memory }): JSX.Element {
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  const [restoring, setRestoring] = useState<Version & { over: number }>();
  return (
    <Section title="History">
      <Loaded answer={useCall("memory_history", { id })}>
        {({ versions }) => (
          <>
            <ol class="timeline">
              {versions
                .toReversed()
                .slice(0, shown)
                .map((version, age) => {
                  const before = versions[versions.length - age - 2];
                  return (
                    <li key={version.version}>
                      <div class="meta">
                        <strong>{capitalised(whatHappened(version, before))}</strong>
                        <span>version {version.version}</span>
                        <span>{shortActor(version.author)}</span>
                        {/* A pin keeps the time of the text, and a team's file has only a date. */}
                        {version.author === "team" ? (
                          <span>{version.updated_at.slice(0, 10)}</span>
                        ) : (
                          version.updated_at !== before?.updated_at && <Ago at={version.updated_at} />
                        )}
                        {age > 0 && !shared && version.state === "live" && (
                          <button
                            type="button"
                            class="link"
                            aria-label={`Restore version ${version.version}`}
                            onClick={() => setRestoring({ ...version, over: versions.length })}
                          >
                            Restore
                          </button>
                        )}
                      </div>
                      {version.reason && <p class="text">{version.reason}</p>}
                      {before &&
                        changedFields(version, before).map((field) => (
                          <div key={field} class="changed">
                            <span>{LABELS[field]}</span>
                            <Difference before={textOf(before, field)} after={textOf(version, field)} />
                          </div>
                        ))}
                    </li>
                  );
                })}
            </ol>
            {versions.length > shown && (
              <button type="button" class="link" onClick={() => setShown(shown + SHOWN_AT_ONCE)}>
                Show more of {counted(versions.length - shown, "earlier version")}
              </button>
            )}
          </>
        )}
      </Loaded>
      {restoring && (
        <Question
          title={`Restore version ${restoring.version}?`}
          verb="Restore"
          onYes={() => restore(id, restoring.version, restoring.over).then(announce)}
          onClose={() => setRestoring(undefined)}
        >
          <blockquote>{restoring.gist}</blockquote>
          <p>It becomes the newest version. The others stay in the history.</p>
        </Question>
      )}
    </Section>
  );
}
