import type { JSX } from "preact";
import { linkTo } from "../core/route.ts";
import { Badge } from "../parts/badge.tsx";
import { Command } from "../parts/command.tsx";
import { Icon } from "../parts/icon.tsx";
import { Card } from "../parts/layout.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { type Need, placeOf } from "./places.ts";
import { hasView } from "./purposes.ts";

function NeedRow({ need }: { need: Need }): JSX.Element {
  const { subject, others = [], text, command, isUrgent } = need;
  const { view } = placeOf(need);
  const linkFor = (id: string | undefined): string => linkTo(view, placeOf(need, id).params);
  return (
    <li class={`need ${isUrgent ? "bad" : "warn"}`}>
      <span class="dot" role="img" aria-label={isUrgent ? "Urgent" : "When it suits you"} />
      <span class="part">{view}</span>
      <div>
        <a data-row tabIndex={0} href={hasView(view) ? linkFor(subject) : undefined}>
          <Prose text={text} /> {hasView(view) && <Icon name="arrow" />}
        </a>
        {others.length > 0 && (
          <div>
            {[subject, ...others].map((id) => (
              <a key={id} class="token" href={linkFor(id)}>
                {id}
              </a>
            ))}
          </div>
        )}
      </div>
      <Command text={command} />
    </li>
  );
}

export function Needs({ needs }: { needs: Need[] }): JSX.Element {
  if (needs.length === 0) return <Notice tone="good">Nothing needs you.</Notice>;
  return (
    <Card title="Needs you" aside={<Badge>{needs.length}</Badge>}>
      <ul class="rows">
        {needs.map((need) => (
          <NeedRow key={`${need.part} ${need.kind} ${need.subject}`} need={need} />
        ))}
      </ul>
    </Card>
  );
}
