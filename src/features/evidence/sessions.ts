// An agent's session is its harness's. A person or a CI job opens one by hand, for a worktree.
import { rmSync } from "node:fs";
import { Failure } from "../../core/base/failure.ts";
import { readOwn, writeAtomically } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { sessionOf, TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { writableLedger } from "./ledger/ledger.ts";

export interface OpenSession {
  id: string;
  agent?: string;
  model?: string;
}

const pathOf = ({ project, actor }: Context): string =>
  `${project.stateDir}/evidence/sessions/${shortHash(sessionOf(actor), project.root)}.json`;

const opened = (context: Context): OpenSession | undefined =>
  Bun.JSONL.parseChunk(readOwn(pathOf(context)) ?? "").values[0] as OpenSession | undefined;

export const currentSession = (context: Context): OpenSession => opened(context) ?? { id: sessionOf(context.actor) };

export function startSession(
  { task_label, agent, model }: { task_label?: string } & Omit<OpenSession, "id">,
  context: Context,
): OpenSession {
  const { actor } = context;
  const open = opened(context);
  if (open)
    throw new Failure("session_open", `The session ${open.id} is still open here. Run \`rutter session end\` first.`);
  const session = {
    id: actor === TERMINAL_ACTOR ? `session:${crypto.randomUUID().slice(0, 8)}` : sessionOf(actor),
    agent,
    model,
  };
  const text = task_label ? { label: task_label } : undefined;
  writableLedger(context).append([
    { kind: "session", actor, session: session.id, facts: { phase: "start", agent, model }, text },
  ]);
  writeAtomically(pathOf(context), JSON.stringify(session), 0o600);
  return session;
}

export function endSession(context: Context): string {
  const open = opened(context);
  if (!open) throw new Failure("no_session", "No session is open here. `rutter session start` opens one.");
  writableLedger(context).append([
    { kind: "session", actor: context.actor, session: open.id, facts: { phase: "end" } },
  ]);
  rmSync(pathOf(context), { force: true });
  return open.id;
}
