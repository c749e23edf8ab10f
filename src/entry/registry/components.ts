import type { Feature, HookHandler } from "../../core/operation/component.ts";
import type { EventKind, ToolKind } from "../../core/operation/events.ts";

interface Component {
  /** The events that an install registers for it. */
  events: EventKind[];
  /** It has a store to search, and so wants the model and the service. */
  usesService: boolean;
  /** A tool that the doctor can call with no arguments. With none, it needs no MCP server. */
  probeTool?: string;
  /** The harness's own tools that its hook runs before. */
  tools: ToolKind[];
  features: { hooks(): Promise<{ onEvent: HookHandler }>; load(): Promise<{ feature: Feature }> }[];
}

export const COMPONENTS = {
  memory: {
    events: [
      "session-start",
      "subagent-start",
      "prompt",
      "before-tool",
      "after-edit",
      "after-shell",
      "shell-failed",
      "before-compact",
      "session-end",
    ],
    usesService: true,
    probeTool: "memory_list",
    tools: ["shell", "read", "write", "delegate"],
    features: [
      { hooks: () => import("../../features/memory/hooks.ts"), load: () => import("../../features/memory/index.ts") },
      {
        hooks: () => import("../../features/knowledge/hooks.ts"),
        load: () => import("../../features/knowledge/index.ts"),
      },
    ],
  },
  guards: {
    events: [
      "session-start",
      "subagent-start",
      "before-tool",
      "after-edit",
      "after-shell",
      "shell-failed",
      "turn-end",
      "subagent-end",
    ],
    usesService: false,
    // A policy may name any tool.
    tools: ["other"],
    features: [
      { hooks: () => import("../../features/guard/hooks.ts"), load: () => import("../../features/guard/index.ts") },
    ],
  },
  evidence: {
    events: [
      "session-start",
      "prompt",
      "before-tool",
      "after-edit",
      "after-shell",
      "shell-failed",
      "turn-end",
      "session-end",
    ],
    usesService: false,
    probeTool: "claim_list",
    tools: ["other"],
    features: [
      {
        hooks: () => import("../../features/evidence/hooks.ts"),
        load: () => import("../../features/evidence/index.ts"),
      },
    ],
  },
  tasks: {
    events: [
      "session-start",
      "subagent-start",
      "prompt",
      "before-tool",
      "after-shell",
      "shell-failed",
      "turn-end",
      "subagent-end",
      "session-end",
    ],
    usesService: false,
    probeTool: "loop_status",
    // Any call renews a lease, and brings messages.
    tools: ["other"],
    features: [
      { hooks: () => import("../../features/tasks/hooks.ts"), load: () => import("../../features/tasks/index.ts") },
    ],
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

export const probeToolOf = (names: ComponentName[]): string | undefined =>
  names.map((name) => (COMPONENTS[name] as Component).probeTool).find(Boolean);

export const featuresOf = (names: ComponentName[]): Component["features"] =>
  names.flatMap((name): Component["features"] => COMPONENTS[name].features);

export function loadFeatures(names = COMPONENT_NAMES): Promise<Feature[]> {
  return Promise.all(featuresOf(names).map(async ({ load }) => (await load()).feature));
}
