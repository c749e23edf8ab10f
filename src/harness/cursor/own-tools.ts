// Cursor does not say which server a tool is of, and a hook cannot afford to load the operations. A test keeps this list true.

const NAMES = `
  memory_remember memory_search memory_fetch memory_amend memory_retire memory_list memory_history memory_erase
  memory_review memory_confirm memory_next_group memory_next_part memory_merge memory_promote memory_discard
  knowledge_search structure knowledge_list knowledge_status knowledge_add knowledge_edit knowledge_refresh
  knowledge_rename knowledge_remove
  check_run check_status claim_lock claim_settle claim_list claim_show report preflight task_create task_edit
  task_list task_ready task_show task_claim task_heartbeat task_release task_complete task_reopen task_cancel
  task_integrate_enqueue task_integrate_claim task_integrate_run task_integrate_fail task_integrate_list
  control_message control_messages control_inbox control_snapshot loop_start loop_stop loop_status`;

export const OWN_TOOLS: string[] = NAMES.trim().split(/\s+/);
