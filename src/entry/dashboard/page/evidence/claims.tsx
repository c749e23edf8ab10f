import type { JSX } from "preact";
import type { Xray } from "../../../../features/evidence/index.ts";
import { Card } from "../parts/layout.tsx";
import { Legend, State } from "../parts/states.tsx";

export function Claims({ claims }: Pick<Xray, "claims">): JSX.Element {
  return (
    <Card title="Claims on this branch">
      <ul class="rows">
        {claims.map(({ id, status, intent }) => (
          <li key={id} class="row">
            <span class="headline">{intent ?? "Made from a prompt, which is not shown"}</span>
            <span class="meta">
              <code>{id}</code>
              <State of="claim" is={status} />
            </span>
          </li>
        ))}
      </ul>
      <Legend of="claim" shown={claims.map(({ status }) => status)} />
    </Card>
  );
}
