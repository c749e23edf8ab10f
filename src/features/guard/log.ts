import { join } from "node:path";
import * as v from "valibot";
import { appendBounded, boundedLines } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import { redact } from "../../core/secrets/credentials.ts";
import { isSpooling, spool } from "../../core/store/spool.ts";
import type { Verdict } from "./verdict.ts";

const FILE_LIMIT = 512 * 1024;
const CALL_LIMIT = 600;

/** Strictest first. A call that passes is not logged. */
export const LOGGED = ["deny", "ask", "overridden", "warn"] as const;

const EntrySchema = v.object({
  at: v.string(),
  actor: v.string(),
  decision: v.string(),
  shadow: v.boolean(),
  rules: v.array(v.string()),
  call: v.string(),
});

export type Entry = v.InferOutput<typeof EntrySchema>;

const pathOf = (project: Project): string => join(project.stateDir, "guard.jsonl");

/** Its end is kept too, since that is where an override's reason stands. */
function shortened(call: string): string {
  const text = redact(call.length > 20_000 ? `${call.slice(0, 10_000)}\n${call.slice(-10_000)}` : call);
  return text.length <= CALL_LIMIT ? text : `${text.slice(0, CALL_LIMIT - 200)} … ${text.slice(-200)}`.toWellFormed();
}

export function record(
  { project, actor }: Context,
  call: string,
  { decision, shadow, rulings }: Pick<Verdict, "decision" | "shadow"> & { rulings: { rule: string }[] },
): void {
  const entry: Entry = {
    at: new Date().toISOString(),
    actor,
    decision,
    shadow,
    rules: rulings.map(({ rule }) => rule),
    call: shortened(call),
  };
  bestEffort(project, "guard log", () => {
    if (project.commonDir) ensureState(project);
    if (isSpooling(project))
      spool(project, { kind: "decision", actor, facts: { decision, shadow, rules: entry.rules }, digestOf: call });
    appendBounded(pathOf(project), `${JSON.stringify(entry)}\n`, FILE_LIMIT);
  });
}

/** Newest first. */
export const entriesOf = (project: Project): Entry[] =>
  boundedLines(pathOf(project)).filter((line) => v.is(EntrySchema, line));
