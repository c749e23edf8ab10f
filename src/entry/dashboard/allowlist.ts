// All that the page may call. None of it runs a command of the project's, or destroys anything.

import * as v from "valibot";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { status } from "../status/command.ts";

const [memory, knowledge, rules, evidence, tasks] = await Promise.all([
  import("../../features/memory/index.ts").then(({ load }) => load()),
  import("../../features/knowledge/index.ts").then(({ load }) => load()),
  import("../../features/rules/index.ts").then(({ load }) => load()),
  import("../../features/evidence/index.ts").then(({ load }) => load()),
  import("../../features/tasks/index.ts").then(({ load }) => load()),
]);

const meanings = defineOperation({
  name: "meanings",
  summary: "Say what each state means, in the words of the feature that has it.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: () => ({
    memory: memory.MEMORY_MEANINGS,
    base: knowledge.BASE_MEANINGS,
    decision: rules.guard.DECISION_MEANINGS,
    checkpoint: rules.undo.ENTRY_MEANINGS,
    file: evidence.FILE_MEANINGS,
    check: evidence.CHECK_MEANINGS,
    claim: evidence.CLAIM_MEANINGS,
    task: tasks.TASK_MEANINGS,
    item: tasks.ITEM_MEANINGS,
  }),
  render: () => "",
});

export const ALLOWED = {
  status,
  meanings,
  memory_list: memory.list,
  memory_search: memory.search,
  memory_review: memory.review,
  memory_show: memory.show,
  memory_history: memory.history,
  memory_pushes: memory.listPushes,
  memory_why: memory.why,
  // Only for the receipt that a change needs.
  memory_fetch: memory.fetch,
  memory_confirm: memory.confirm,
  memory_amend: memory.amend,
  memory_pin: memory.pin,
  memory_share: memory.shareOne,
  memory_retire: memory.retire,
  memory_restore: memory.restore,
  knowledge_status: knowledge.knowledgeStatus,
  knowledge_search: knowledge.searchKnowledge,
  knowledge_show: knowledge.showPast,
  guard_stats: rules.guard.showStats,
  guard_log: rules.guard.showLog,
  rules_stats: rules.ruleStats,
  undo_list: rules.undo.list,
  undo_show: rules.undo.show,
  report: evidence.report,
  check_history: evidence.checkHistory,
  ledger_show: evidence.showEntry,
  task_graph: tasks.taskGraph,
  task_show: tasks.showTask,
};

export type Name = keyof typeof ALLOWED;
export type InputOf<Called extends Name> = Partial<Parameters<(typeof ALLOWED)[Called]["run"]>[0]>;
export type OutputOf<Called extends Name> = Awaited<ReturnType<(typeof ALLOWED)[Called]["run"]>>;

/** Fields that are set here, whatever the page sends. A report would otherwise write any file that it is told to. */
export const FIXED_INPUT: { [Called in Name]?: InputOf<Called> } = {
  report: { output: undefined, format: undefined },
  knowledge_search: { no_record: true },
};

export const allowedOperation = (name: string): Operation | undefined =>
  Object.hasOwn(ALLOWED, name) ? ALLOWED[name as Name] : undefined;
