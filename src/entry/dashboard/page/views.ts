import type { ComponentType } from "preact";
import { CheckpointsView } from "./checkpoints/view.tsx";
import { EvidenceView } from "./evidence/view.tsx";
import { GuardsView } from "./guards/view.tsx";
import { HistoryView } from "./history/view.tsx";
import { KnowledgeView } from "./knowledge/view.tsx";
import { LessonsView } from "./lessons/view.tsx";
import { MemoryView } from "./memory/view.tsx";
import type { IconName } from "./parts/icon.tsx";
import { TasksView } from "./tasks/view.tsx";

/** The first five are named as their parts of the status are. */
export const FEATURE_VIEWS: { name: IconName; View: ComponentType }[] = [
  { name: "memory", View: MemoryView },
  { name: "knowledge", View: KnowledgeView },
  { name: "guards", View: GuardsView },
  { name: "evidence", View: EvidenceView },
  { name: "tasks", View: TasksView },
  { name: "checkpoints", View: CheckpointsView },
  { name: "lessons", View: LessonsView },
  { name: "history", View: HistoryView },
];
