import type { JSX } from "preact";

const RING = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";

const PATHS = {
  overview: `${RING}M15.5 8.5l-2 5-5 2 2-5z`,
  memory: "M6 4.5h12v16l-6-4-6 4z",
  knowledge: "M12 7c-2-2-5-2-8.5-2v13c3.5 0 6.5 0 8.5 2 2-2 5-2 8.5-2V5C17 5 14 5 12 7v13",
  guards: "M12 3l7.5 3v6c0 4.5-3.5 7.5-7.5 9-4-1.5-7.5-4.5-7.5-9V6z",
  evidence: "M4 4h16v16H4zM8 12.5l3 3 5-6.5",
  tasks: "M3 9.5h5v5H3zM16 4h5v5h-5zM16 15h5v5h-5zM8 12h4M16 6.5h-4v11h4",
  checkpoints: "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-4",
  lessons: "M9.5 20.5h5M9 17v-2a6.2 6.2 0 1 1 6 0v2z",
  history: `${RING}M12 7v5l3.5 2`,
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
  sun: "M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 3v2M12 19v2M3 12h2M19 12h2M5.6 5.6 7 7M17 17l1.4 1.4M5.6 18.4 7 17M17 7l1.4-1.4",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  keys: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14.5h8",
  copy: "M9 9h11v11H9zM15 9V4H4v11h5",
  close: "M6 6l12 12M18 6 6 18",
  done: `${RING}M8 12.5l3 3 5-6`,
  alert: `${RING}M12 7.5V13M12 16.5h.01`,
  arrow: "M5 12h14M13 6l6 6-6 6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
