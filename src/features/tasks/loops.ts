// Holds an agent's turn until checks pass, a bounded number of times.

import type { SQLQueryBindings } from "bun:sqlite";
import * as v from "valibot";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { counted } from "../../core/base/words.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Want } from "../../core/decision/wants.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { findProject } from "../../core/project/project.ts";
import { loadForTasks } from "../evidence/index.ts";
import { callerOf } from "./callers.ts";
import { change } from "./expiry.ts";
import { defineCommand, Prose } from "./schemas.ts";
import { storeOf, type TaskStore } from "./store.ts";

interface Loop {
  /** An agent; or a worktree, for whichever main agent ends a turn there. */
  holder: string;
  workspace: string;
  checks: string[];
  prompt: string | null;
  max_iterations: number;
  iterations: number;
  state: "running" | "passed" | "exhausted" | "stopped";
}

export const loopsWhere = (store: TaskStore, where: string, ...params: SQLQueryBindings[]): Loop[] =>
  store
    .all<Loop>(
      `SELECT holder, workspace, checks, prompt, max_iterations, iterations, state FROM loop WHERE ${where} ORDER BY at`,
      ...params,
    )
    .map((row) => ({ ...row, checks: JSON.parse(String(row.checks)) }));

const lineOf = ({ holder, checks, iterations, max_iterations, state }: Loop): string =>
  `${state}: ${checks.join(", ")}, for ${holder}; held ${iterations} of ${counted(max_iterations, "time")}.`;

const renderAll = ({ loops }: { loops: Loop[] }): string => loops.map(lineOf).join("\n") || "There is no such loop.";

const start = defineCommand({
  name: "loop_start",
  summary: "Hold the end of your turn until these checks pass, at most max_iterations times.",
  tier: "write",
  input: v.strictObject({
    checks: v.optional(v.array(v.string()), []),
    max_iterations: v.optional(wholeNumber(1, 50), 5),
    prompt: v.optional(Prose),
  }),
  cli: {
    positionals: ["checks"],
    help: {
      checks: "By default, all of the project's",
      max_iterations: "How often to hold the turn",
      prompt: "What to remind the agent of each time",
    },
  },
  async run({ checks, max_iterations, prompt = null }, context) {
    const { actor, isPerson, root } = callerOf(context);
    const [own] = storeOf(context).tasks("state = 'active' AND actor = ?", actor);
    const workspace = isPerson ? root : (own?.workspace ?? root);
    const names = await (await loadForTasks()).checkNames({ ...context, project: findProject(workspace) }, checks);
    if (names.length === 0)
      throw new Failure("no_checks", "This project has no checks. `rutter check init` says how to add one.");
    const holder = isPerson ? root : actor;
    return change(context, (store) => {
      // Starting again would otherwise make the count endless.
      if (!isPerson && loopsWhere(store, "holder = ? AND state = 'running'", holder)[0])
        throw new Failure("loop_running", "You have a loop running already.");
      store.run(
        "REPLACE INTO loop VALUES (?, ?, ?, ?, ?, 0, 'running', ?)",
        holder,
        workspace,
        JSON.stringify(names),
        prompt,
        max_iterations,
        Date.now(),
      );
      return { loops: loopsWhere(store, "holder = ?", holder) };
    });
  },
  render: renderAll,
});

const stop = defineCommand({
  name: "loop_stop",
  summary: "End your loop. From a terminal, it ends all.",
  tier: "write",
  input: v.strictObject({}),
  run(_, context) {
    const { actor, isPerson, root } = callerOf(context);
    const where = "state = 'running' AND (? OR holder = ?)";
    return change(context, (store) => {
      const loops = loopsWhere(store, where, isPerson, actor).map((loop): Loop => ({ ...loop, state: "stopped" }));
      if (loops.length === 0 && loopsWhere(store, "state = 'running' AND holder = ?", root)[0])
        throw new Failure(
          "needs_person",
          "A person started the loop here, and only a person can stop it.",
          EXIT.needsPerson,
        );
      store.run(`UPDATE loop SET state = 'stopped' WHERE ${where}`, isPerson, actor);
      return { loops };
    });
  },
  render: renderAll,
});

const status = defineCommand({
  name: "loop_status",
  summary: "List the loops, and how far each has come.",
  tier: "read",
  input: v.strictObject({}),
  run: (_, context) => ({ loops: loopsWhere(storeOf(context), "true") }),
  render: renderAll,
});

export const LOOP_COMMANDS = [start, stop, status];

/** `root` is the worktree in which the turn ends. */
export function wantsOfLoop(root: string, context: Context): Decision | undefined {
  const { actor } = context;
  const store = storeOf(context);
  const [loop] = loopsWhere(
    store,
    "state = 'running' AND holder IN (?, ?)",
    actor,
    actor === sessionOf(actor) ? root : "",
  );
  if (!loop) return undefined;
  const { holder, checks, iterations, max_iterations, prompt } = loop;
  const names = checks.join(", ");
  const want: Want = {
    project: findProject(loop.workspace),
    of: { checks },
    why: `Loop ${iterations + 1} of ${max_iterations}: go on until there is a pass of ${names}. ${prompt?.slice(0, 3000) ?? ""}`.trim(),
    holds: iterations < max_iterations,
  };
  const notices = {
    running: "",
    passed: `Rutter: the loop is over, and ${names} passed.`,
    exhausted: `Rutter: the loop ran out after ${counted(max_iterations, "try", "tries")}, without a pass of ${names}.`,
  };
  const sql =
    "UPDATE loop SET state = ?1, iterations = iterations + (?1 = 'running') WHERE holder = ?2 AND state = 'running'";
  function conclude(unmet: Want[]): Decision {
    const state = !unmet.includes(want) ? "passed" : want.holds ? "running" : "exhausted";
    return { notice: inert(notices[state]), record: () => store.change(() => store.run(sql, state, holder)) };
  }
  return { wants: [want], conclude };
}
