import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Version } from "../../../../features/memory/index.ts";
import type { OutputOf } from "../core/api.ts";
import type { Answer } from "../core/use-call.ts";
import { capitalised, counted, shortActor } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { FieldChanges, type Shown } from "./effects.tsx";
import { changedFields } from "./fields.ts";
import { Restore } from "./restore.tsx";

const SHOWN_AT_ONCE = 8;

function whatHappened(version: Version, before: Version | undefined): string {
  if (!before) return "recorded";
  const steps = [
    changedFields(before, version).length > 0 && "edited",
    version.state !== before.state && (version.state === "live" ? "brought back" : version.state),
    version.pinned !== before.pinned && (version.pinned ? "pinned" : "unpinned"),
    version.tier !== before.tier && `moved to the ${version.tier.replace("_", "-")} tier`,
  ];
  return steps.filter(Boolean).join(", ") || "written again";
}

export function History({
  memory,
  answer,
}: {
  memory: Shown;
  answer: Answer<OutputOf<"memory_history">>;
}): JSX.Element {
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  return (
    <Section title="History">
      <Loaded answer={answer}>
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
                        {age > 0 && (
                          <Restore
                            memory={memory}
                            version={version}
                            look="link"
                            label={`Restore version ${version.version}`}
                          />
                        )}
                      </div>
                      {version.reason && <p class="text">{version.reason}</p>}
                      {before && <FieldChanges before={before} after={version} />}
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
    </Section>
  );
}
