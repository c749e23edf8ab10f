import type { Feature, HookHandler } from "../operation/component.ts";
import type { EventKind } from "../operation/events.ts";

interface Component {
  /** The events that an install registers for it. */
  events: EventKind[];
  usesService: boolean;
  hooks(): Promise<{ onEvent: HookHandler }>;
  feature(): Promise<{ feature: Feature }>;
}

export const COMPONENTS = {
  memory: {
    events: ["session-start", "subagent-start", "prompt", "before-tool"],
    usesService: true,
    hooks: () => import("../memory/hooks.ts"),
    feature: () => import("../memory/index.ts"),
  },
} satisfies Record<string, Component>;

export type ComponentName = keyof typeof COMPONENTS;

export const COMPONENT_NAMES = Object.keys(COMPONENTS) as ComponentName[];

/** The known components in a list such as `memory,guards`. */
export function componentsIn(list: string): ComponentName[] {
  return COMPONENT_NAMES.filter((name) => list.split(",").includes(name));
}

export function loadFeatures(names = COMPONENT_NAMES): Promise<Feature[]> {
  return Promise.all(names.map(async (name) => (await COMPONENTS[name].feature()).feature));
}
