import type { JSX } from "preact";
import { type Figure, totalOf } from "../../../../core/operation/overview.ts";
import { grouped } from "../core/words.ts";
import { ShareBar } from "./share-bar.tsx";

/** A bar for each row, all to one scale. */
export function Ranking({ rows }: { rows: { name: string; href?: string; parts: Figure[] }[] }): JSX.Element {
  const most = Math.max(...rows.map(({ parts }) => totalOf(parts)));
  return (
    <ul class="ranking">
      {rows.map(({ name, href, parts }) => (
        <li key={name}>
          <a class="clip" href={href} title={name}>
            {name}
          </a>
          <ShareBar label={name} parts={parts} total={most} />
          <span>{grouped(totalOf(parts))}</span>
        </li>
      ))}
    </ul>
  );
}
