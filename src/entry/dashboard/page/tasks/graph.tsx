import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useRoute } from "../core/route.ts";
import { listed, shortActor } from "../core/words.ts";
import { Badge } from "../parts/badge.tsx";
import { useOpener } from "../parts/layout.tsx";
import { draw, linksAmong, NODE } from "./graph-layout.ts";
import { type Node, standingOf } from "./standing.ts";

function Box({ task, place }: { task: Node; place?: { x: number; y: number } }): JSX.Element {
  const { id, title, owner, waits_for, state, is_plan } = task;
  const { tone, word } = task.is_stranded ? { tone: "bad" as const, word: "stranded" } : standingOf(task, is_plan);
  const note =
    waits_for.length > 0
      ? `waits for ${task.is_stranded ? "a cancelled task" : listed(waits_for, 2)}`
      : state !== "integrated" && owner && shortActor(owner);
  return (
    <a
      class={`node ${tone} ${word === "waiting" || word === "plan" ? "later" : ""}`}
      style={
        place && { left: `${place.x}px`, top: `${place.y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }
      }
      title={title}
      data-row="opens"
      {...useOpener()(id)}
    >
      <span class="top">
        <code class="clip">{id}</code>
        <Badge tone={tone}>{word}</Badge>
      </span>
      <span class="clip title" dir="auto">
        {title}
      </span>
      <span class="clip quiet small">{note || task.scopes.join(", ")}</span>
    </a>
  );
}

export function Graph({ tasks }: { tasks: Node[] }): JSX.Element {
  const open = useRoute().params.id;
  const shape = JSON.stringify(linksAmong(tasks));
  const { width, height, places, lines } = useMemo(() => draw(JSON.parse(shape)), [shape]);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const loose = tasks.filter(({ id }) => !places.has(id));
  const described = lines.map(({ from, to, isPart }) =>
    isPart ? `${from} is part of ${to}` : `${to} depends on ${from}`,
  );
  return (
    <div class="graph">
      {places.size > 0 && (
        <div class="scrolls">
          <div class="drawing" style={{ width: `${width}px`, height: `${height}px` }}>
            <svg width={width} height={height} role="img" aria-label={described.join("; ")}>
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="3"
                refY="4"
                markerWidth="8"
                markerHeight="8"
                markerUnits="userSpaceOnUse"
              >
                <path d="M0 0.5 8 4 0 7.5z" />
              </marker>
              {lines.map(({ from, to, isPart, path }) => (
                <path
                  key={`${from} ${to} ${isPart}`}
                  class={`edge ${isPart ? "part" : ""} ${open === from || open === to ? "lit" : ""}`}
                  d={path}
                  marker-end="url(#arrow)"
                />
              ))}
            </svg>
            {[...places].map(([id, place]) => (
              <Box key={id} task={byId.get(id) as Node} place={place} />
            ))}
          </div>
        </div>
      )}
      {loose.length > 0 && (
        <div class="loose">
          {loose.map((task) => (
            <Box key={task.id} task={task} />
          ))}
        </div>
      )}
    </div>
  );
}
