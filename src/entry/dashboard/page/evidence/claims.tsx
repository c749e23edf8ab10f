import type { JSX } from "preact";
import type { Xray } from "../../../../features/evidence/index.ts";
import { Badge } from "../parts/badge.tsx";
import { Card } from "../parts/layout.tsx";

export function Claims({ claims }: Pick<Xray, "claims">): JSX.Element {
  return (
    <Card title="Claims on this branch">
      <ul class="rows">
        {claims.map(({ id, status, intent }) => (
          <li key={id} class="row">
            <span class="headline">{intent ?? "Made from a prompt, which is not shown"}</span>
            <span class="meta">
              <code>{id}</code>
              <Badge tone={status === "validated" ? "good" : status === "contradicted" ? "bad" : "warn"}>
                {status.replaceAll("_", " ")}
              </Badge>
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
