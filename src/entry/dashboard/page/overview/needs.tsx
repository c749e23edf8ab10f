import type { JSX } from "preact";
import type { Status } from "../../../status/gather.ts";
import { linkTo, type Params } from "../core/route.ts";
import { Badge } from "../parts/badge.tsx";
import { Command } from "../parts/command.tsx";
import { Icon } from "../parts/icon.tsx";
import { Card } from "../parts/layout.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { hasView } from "./purposes.ts";

const PLACES: Record<string, Params> = { stale: { show: "stale" }, undone: { tab: "undone" } };

export function Needs({ needs }: Pick<Status, "needs">): JSX.Element {
  if (needs.length === 0) return <Notice tone="good">Nothing needs you.</Notice>;
  return (
    <Card title="Needs you" aside={<Badge>{needs.length}</Badge>}>
      <ul class="rows">
        {needs.map(({ part, kind, subject, text, command, isUrgent }) => (
          <li key={`${part} ${kind} ${subject}`} class={`need ${isUrgent ? "bad" : "warn"}`}>
            <span class="dot" role="img" aria-label={isUrgent ? "Urgent" : "When it suits you"} />
            <span class="part">{part}</span>
            <a
              data-row
              tabIndex={0}
              href={
                hasView(part) ? linkTo(part, PLACES[kind] ?? { id: part === "tasks" ? subject : undefined }) : undefined
              }
            >
              <Prose text={text} /> {hasView(part) && <Icon name="arrow" />}
            </a>
            <Command text={command} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
