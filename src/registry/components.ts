import type { Feature, HookHandler } from "../operation/component.ts";
import type { EventKind } from "../operation/events.ts";

interface Component {
  /** The events that an install registers for it. */
  events: EventKind[];
  /** It has a store to search, and so wants the model, the service and the MCP server. */
  usesService: boolean;
  /** Its hook runs before the harness's own tools, not only before Rutter's. */
  judgesTools: boolean;
  hooks(): Promise<{ onEvent: HookHandler }>;
  feature(): Promise<{ feature: Feature }>;
}

export const COMPONENTS = {
  memory: {
    events: ["session-start", "subagent-start", "prompt", "before-tool"],
    usesService: true,
    judgesTools: false,
    hooks: () => import("../memory/hooks.ts"),
    feature: () => import("../memory/index.ts"),
  },
  guards: {
    events: ["session-start", "subagent-start", "before-tool", "after-edit"],
    usesService: false,
    judgesTools: true,
    hooks: () => import("../guard/hooks.ts"),
    feature: () => import("../guard/index.ts"),
  },
} satisfies Record<string, Component>;

export type ComponentName = keyof typeof COMPONENTS;

export const COMPONENT_NAMES = Object.keys(COMPONENTS) as ComponentName[];

/** The known components in a list such as `memory,guards`, `both` or `all`. */
export function componentsIn(list: string): ComponentName[] {
  const names = list.split(",");
  const isPaired = (name: string): boolean => names.includes("both") && (name === "memory" || name === "guards");
  return COMPONENT_NAMES.filter((name) => names.includes(name) || names.includes("all") || isPaired(name));
}

export function loadFeatures(names = COMPONENT_NAMES): Promise<Feature[]> {
  return Promise.all(names.map(async (name) => (await COMPONENTS[name].feature()).feature));
}
