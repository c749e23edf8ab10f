import type { ComponentType } from "preact";
import { EvidenceView } from "./evidence/view.tsx";
import { GuardsView } from "./guards/view.tsx";
import { KnowledgeView } from "./knowledge/view.tsx";
import { MemoryView } from "./memory/view.tsx";
import type { IconName } from "./parts/icon.tsx";
import { TasksView } from "./tasks/view.tsx";

/** Each is named as its part of the status is. */
export const FEATURE_VIEWS: { name: IconName; View: ComponentType }[] = [
  { name: "memory", View: MemoryView },
  { name: "knowledge", View: KnowledgeView },
  { name: "guards", View: GuardsView },
  { name: "evidence", View: EvidenceView },
  { name: "tasks", View: TasksView },
];
