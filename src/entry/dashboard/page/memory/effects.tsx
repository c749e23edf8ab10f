// What a write will change, said before it is made.
import type { JSX } from "preact";
import type { Version } from "../../../../features/memory/index.ts";
import type { OutputOf } from "../core/api.ts";
import { Difference } from "../parts/difference.tsx";
import { changedFields, LABELS, textOf } from "./fields.ts";

export type Shown = OutputOf<"memory_show">;

export function FieldChanges({ before, after }: { before: Version; after: Version }): JSX.Element {
  return (
    <>
      {changedFields(before, after).map((field) => (
        <div key={field} class="changed">
          <span>{LABELS[field]}</span>
          <Difference before={textOf(before, field)} after={textOf(after, field)} />
        </div>
      ))}
    </>
  );
}

/** What follows from any write to this memory, because of where it is kept or who wrote it. */
export function SideEffects({ memory, isRetiring }: { memory: Shown; isRetiring?: boolean }): JSX.Element | null {
  const { shared, personal, observed } = memory;
  if (shared)
    return (
      <p>
        This {isRetiring ? "deletes" : "rewrites"} <code>{shared}</code>. Commit that for the team.
      </p>
    );
  if (personal) return <p>It is personal, so this applies in all your projects.</p>;
  if (!observed) return null;
  return (
    <p>
      {isRetiring ? "Rutter will not learn it again." : "It becomes yours: Rutter will no longer rewrite or retire it."}
    </p>
  );
}
