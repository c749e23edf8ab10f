import type { JSX } from "preact";
import { inBytes } from "../../../../core/base/words.ts";
import type { SkipReason, Status } from "../../../../features/knowledge/index.ts";
import { counted, grouped } from "../core/words.ts";
import { Ago } from "../parts/ago.tsx";
import { Badge } from "../parts/badge.tsx";
import { Command } from "../parts/command.tsx";
import { Figures } from "../parts/figures.tsx";
import { Icon } from "../parts/icon.tsx";
import { Facts, useTarget } from "../parts/layout.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { ShareBar } from "../parts/share-bar.tsx";
import { Legend } from "../parts/states.tsx";

function Step({ label, done, total }: { label: string; done: number; total: number }): JSX.Element {
  return (
    <figure>
      <ShareBar
        label={label}
        total={total}
        parts={[{ label: `of ${grouped(total)}`, value: done, tone: done < total ? "busy" : "good" }]}
      />
      <figcaption>
        {label}: {grouped(done)} of {grouped(total)}
      </figcaption>
    </figure>
  );
}

function Progress({ base }: { base: Status }): JSX.Element {
  const { name, problem, files_indexed, files_remaining, chunks, chunks_without_vectors, indexed_at, lock } = base;
  if (problem)
    return (
      <Notice tone="bad">
        <Prose text={problem} />
      </Notice>
    );
  if (files_remaining === null)
    return indexed_at || lock ? (
      <p class="quiet">Finding its files…</p>
    ) : (
      <Command text={`rutter knowledge refresh ${name}`} />
    );
  return (
    <div class="steps">
      <Step label="Files read" done={files_indexed} total={files_indexed + files_remaining} />
      <Step label="Embedded" done={Math.max(0, chunks - chunks_without_vectors)} total={chunks} />
    </div>
  );
}

function Skips({ base: { skipped, skipped_examples } }: { base: Status }): JSX.Element | null {
  const reasons = Object.entries(skipped).filter(([, count]) => count > 0);
  if (reasons.length === 0) return null;
  return (
    <details>
      <summary>
        {counted(
          reasons.reduce((sum, [, count]) => sum + count, 0),
          "file or folder",
          "files or folders",
        )}{" "}
        passed over
      </summary>
      <Facts
        of={Object.fromEntries(
          reasons.map(([reason, count]) => [
            `${grouped(count)} ${reason.replaceAll("_", " ")}`,
            <code key={reason}>{skipped_examples[reason as SkipReason]?.join(", ")}</code>,
          ]),
        )}
      />
    </details>
  );
}

export function Corpus({ base }: { base: Status }): JSX.Element {
  const { name, description, path, state, text_only, indexed_at, include, exclude, declared } = base;
  return (
    <section class="card tile" aria-label={name} data-row tabIndex={-1} {...useTarget(name)}>
      <h2>
        <Icon name="knowledge" />
        <span class="clip">{name}</span>
        {declared && <Badge>the team's</Badge>}
      </h2>
      <p class="text">{description}</p>
      <Legend of="base" shown={[state]} />
      <Figures
        figures={[
          { label: `${base.unit ?? "file"}s`, value: base.files_indexed },
          { label: "passages", value: base.chunks },
          { label: "searches", value: base.searches },
          { label: "found nothing", value: base.searches_empty, tone: "warn" },
        ]}
      />
      {!base.unit && <Progress base={base} />}
      {text_only && (
        <Notice tone="warn">
          Searchable by words alone. <Prose text={text_only} />
        </Notice>
      )}
      <Facts
        of={{
          Folder: !base.unit && <code>{path}</code>,
          From: base.unit && path,
          Only: include.length > 0 && <code>{include.join(" ")}</code>,
          Without: exclude.length > 0 && <code>{exclude.join(" ")}</code>,
          Read: indexed_at ? (
            <span>
              {inBytes(base.bytes_indexed)}, <Ago at={indexed_at} />
            </span>
          ) : (
            "Not yet"
          ),
        }}
      />
      <Skips base={base} />
    </section>
  );
}
