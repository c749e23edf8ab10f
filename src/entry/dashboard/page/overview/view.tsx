import type { JSX } from "preact";
import { weekInWords } from "../../../../core/operation/overview.ts";
import type { OutputOf } from "../core/api.ts";
import type { Answer } from "../core/use-call.ts";
import { Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Needs } from "./needs.tsx";
import { PartCard } from "./part-card.tsx";

export function OverviewView({ status }: { status: Answer<OutputOf<"status">> }): JSX.Element {
  const week = weekInWords(status.data?.parts ?? []);
  return (
    <Page title="Overview" lead={week ?? "What needs you, and how each part of this project stands."}>
      <Loaded answer={status}>
        {({ needs, parts }) => (
          <>
            <Needs needs={needs} />
            <div class="tiles">
              {parts.map((part) => (
                <PartCard key={part.name} part={part} />
              ))}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
