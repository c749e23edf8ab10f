import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useRoute } from "../core/route.ts";
import { listed, shortActor } from "../core/words.ts";
import { useOpener } from "../parts/layout.tsx";
import { State, TONES } from "../parts/states.tsx";
import { draw, linksAmong, NODE } from "./graph-layout.ts";
import { isOver, isUnderWay, type Node } from "./standing.ts";

function noteOn(task: Node): string {
  const { owner, waits_for, is_plan, state, scopes } = task;
  if (waits_for.length > 0) return `waits for ${listed(waits_for, 2)}`;
  if (state === "pending") return is_plan ? "waits for its subtasks" : "ready to claim";
  return owner && !isOver(task) ? shortActor(owner) : scopes.join(", ");
}

function Box({ task, place }: { task: Node; place?: { x: number; y: number } }): JSX.Element {
  const { id, title, waits_for, state, trouble, is_plan } = task;
  const isWaiting = state === "pending" && !trouble && (is_plan || waits_for.length > 0);
  return (
    <a
      class={`node ${TONES.task[trouble ?? state]} ${isWaiting ? "later" : ""}`}
      style={
        place && { left: `${place.x}px`, top: `${place.y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }
      }
      title={title}
      data-row="opens"
      {...useOpener()(id)}
    >
      <span class="top">
        <code class="clip">{id}</code>
        <State of="task" is={trouble ?? state} />
      </span>
      <span class="clip title" dir="auto">
        {title}
      </span>
      <span class="clip quiet small">{noteOn(task)}</span>
    </a>
  );
}

function Unlinked({ tasks }: { tasks: Node[] }): JSX.Element | null {
  if (tasks.length === 0) return null;
  return (
    <div class="loose">
      {tasks.map((task) => (
        <Box key={task.id} task={task} />
      ))}
    </div>
  );
}

/** Unless it `linksAll`, tasks that are over stand apart, since their columns would push the others out of view. */
export function Graph({ tasks, linksAll }: { tasks: Node[]; linksAll: boolean }): JSX.Element {
  const {
    params: { id: open },
    isSlid,
  } = useRoute();
  const box = useRef<HTMLDivElement>(null);
  const shape = JSON.stringify(linksAmong(tasks.filter((task) => linksAll || !isOver(task))));
  const { width, height, places, lines } = useMemo(() => draw(JSON.parse(shape)), [shape]);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const loose = tasks.filter(({ id }) => !places.has(id));
  const described = lines.map(({ from, to, isPart }) =>
    isPart ? `${from} is part of ${to}` : `${to} depends on ${from}`,
  );
  useLayoutEffect(() => {
    const first = box.current?.querySelector<HTMLElement>(".drawing .node.busy");
    first?.closest(".scrolls")?.scrollTo(first.offsetLeft, first.offsetTop);
  }, []);
  useLayoutEffect(() => {
    if (!isSlid) box.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [open]);
  return (
    <div class="graph" ref={box}>
      <Unlinked tasks={loose.filter(isUnderWay)} />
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
      <Unlinked tasks={loose.filter((task) => !isUnderWay(task))} />
    </div>
  );
}
