// All that the page may call. None of it runs a command of the project's, or destroys anything.

import type { Operation } from "../../core/operation/operation.ts";
import { checkHistory } from "../../features/evidence/checks/history.ts";
import { showEntry } from "../../features/evidence/ledger/commands.ts";
import { report } from "../../features/evidence/report/command.ts";
import { showLog } from "../../features/guard/commands.ts";
import { showStats } from "../../features/guard/stats.ts";
import { status as knowledgeStatus, search as searchKnowledge } from "../../features/knowledge/operations.ts";
import { amend, retire } from "../../features/memory/changes.ts";
import { why } from "../../features/memory/insight.ts";
import { listPushes } from "../../features/memory/pushes.ts";
import { fetch, history, list, search } from "../../features/memory/reads.ts";
import { show } from "../../features/memory/show.ts";
import { confirm, pin, restore, review, shareOne } from "../../features/memory/tending.ts";
import { stats as ruleStats } from "../../features/rules/commands.ts";
import { list as listUndone, show as showUndone } from "../../features/rules/undo-commands.ts";
import { show as showTask } from "../../features/tasks/commands.ts";
import { taskGraph } from "../../features/tasks/picture.ts";
import { status } from "../status/command.ts";

export const ALLOWED = {
  status,
  memory_list: list,
  memory_search: search,
  memory_review: review,
  memory_show: show,
  memory_history: history,
  memory_pushes: listPushes,
  memory_why: why,
  // Only for the receipt that a change needs.
  memory_fetch: fetch,
  memory_confirm: confirm,
  memory_amend: amend,
  memory_pin: pin,
  memory_share: shareOne,
  memory_retire: retire,
  memory_restore: restore,
  knowledge_status: knowledgeStatus,
  knowledge_search: searchKnowledge,
  guard_stats: showStats,
  guard_log: showLog,
  rules_stats: ruleStats,
  undo_list: listUndone,
  undo_show: showUndone,
  report,
  check_history: checkHistory,
  ledger_show: showEntry,
  task_graph: taskGraph,
  task_show: showTask,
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
