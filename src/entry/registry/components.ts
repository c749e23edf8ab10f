import type { EventKind, ToolKind } from "../../core/call/event.ts";
import type { Transcript } from "../../core/call/transcript.ts";
import type { Decider } from "../../core/decision/decision.ts";
import type { Judge } from "../../core/decision/wants.ts";
import type { Feature, FeatureIndex } from "../../core/operation/component.ts";
import type { Project } from "../../core/project/project.ts";
import type { Inventory } from "../../core/store/inventory.ts";
import type { Harness } from "../../harness/harness.ts";
import { readNote } from "../../harness/installed-note.ts";

/** The service lets go of a project that has not been used for this long, unless the config says otherwise. */
export const IDLE_SECONDS = 1800;

interface Component {
  /** The events that an install registers for it. */
  events: EventKind[];
  /** It has a store to search, and so wants the model and the service. */
  usesService: boolean;
  /** A tool that the doctor can call with no arguments. With none, it needs no MCP server. */
  probeTool?: string;
  /** The harness's own tools that its hook runs before. */
  tools: ToolKind[];
  /** Its hook can stop a call. */
  canRefuse?: boolean;
  features: (() => Promise<FeatureIndex>)[];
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
    features: [() => import("../../features/memory/index.ts"), () => import("../../features/knowledge/index.ts")],
  },
  guards: {
    events: [
      "session-start",
      "subagent-start",
      "prompt",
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
    canRefuse: true,
    features: [() => import("../../features/rules/index.ts")],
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
      "subagent-end",
      "session-end",
    ],
    usesService: false,
    probeTool: "claim_list",
    tools: ["other"],
    features: [() => import("../../features/evidence/index.ts")],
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
    canRefuse: true,
    features: [() => import("../../features/tasks/index.ts")],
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

export const SEARCHING = COMPONENT_NAMES.filter((name) => COMPONENTS[name].usesService);

export const REFUSING = COMPONENT_NAMES.filter((name) => (COMPONENTS[name] as Component).canRefuse);

/** What the last install or uninstall left. */
export const notedComponents = (site: Project, harness: Harness): ComponentName[] =>
  componentsIn(readNote(site, harness));

const indexesOf = (names: ComponentName[]): Promise<FeatureIndex[]> =>
  Promise.all(names.flatMap((name): Component["features"] => COMPONENTS[name].features).map((load) => load()));

const deciders = new Map<string, Promise<Decider[]>>();

export const decidersOf = (names: ComponentName[]): Promise<Decider[]> =>
  deciders.getOrInsertComputed(names.join(), async () => (await indexesOf(names)).flatMap((index) => index.deciders));

/** Whichever components are installed, since `rutter check` needs none. */
export const judgeWants: Judge = async (wants, facts) =>
  (await (await import("../../features/evidence/index.ts")).loadWanted()).judgeWants(wants, facts);

export const inventory = async (): Promise<Inventory> =>
  (await import("./inventory.ts")).inventoryOf(await loadFeatures());

export const transcriptsOf = (project: Project) => async (): Promise<Transcript[]> =>
  (await import("./transcripts.ts")).findTranscripts(project);

export const loadFeatures = async (names = COMPONENT_NAMES): Promise<Feature[]> =>
  Promise.all((await indexesOf(names)).map(async ({ load }) => (await load()).feature));

/** Those that keep anything in a person's own store. */
export const personalFeatures = async (): Promise<Feature[]> =>
  (await loadFeatures(["memory"])).filter(({ name }) => name === "memory");
