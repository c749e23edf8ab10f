// Events from other programs, in HyoDo's form.

import * as v from "valibot";
import { sha256 } from "../../core/base/digest.ts";
import { DECISION_EXITS, EXIT, Failure, messageOf, usageFailure } from "../../core/base/failure.ts";
import { describeIssues, wholeNumber } from "../../core/base/issues.ts";
import { readJsonInput } from "../../core/base/json-input.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import type { PolicyVerdict } from "../rules/index.ts";
import { writableLedger } from "./ledger/ledger.ts";

const Name = v.pipe(v.string(), v.nonEmpty("must not be blank"), v.maxLength(200, "must be at most 200 characters"));

const EventSchema = v.looseObject({
  schema_version: v.picklist(["hyodo.agent-event/v1", "rutter.event/v1"]),
  event_id: Name,
  run_id: Name,
  ts: v.pipe(
    v.string(),
    v.check((time) => !Number.isNaN(Date.parse(time)), "must be a date and time"),
  ),
  step_index: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  actor: v.picklist(["agent", "human", "hyodo"]),
  kind: v.picklist(["prompt", "tool_call", "tool_result", "model_response", "error", "decision"]),
  tool: v.nullish(v.looseObject({ name: v.nullish(Name) })),
  meta: v.nullish(v.looseObject({ model: v.nullish(Name) })),
});
type OutsideEvent = v.InferOutput<typeof EventSchema>;

const SOURCE = { file: v.optional(v.string()), stdin: switchedOff };
const SOURCE_HELP = { file: "The event's file", stdin: "Read it from standard input, which is the default" };

async function eventFrom({ file, stdin }: { file?: string; stdin: boolean }): Promise<OutsideEvent> {
  if (file && stdin) throw usageFailure("Give only one of --file and --stdin.");
  const raw = await readJsonInput(file).catch((error) => {
    throw new Failure("unreadable_event", `The event cannot be read: ${messageOf(error)}`, EXIT.unobserved);
  });
  const { issues, output } = v.safeParse(EventSchema, raw);
  if (issues) throw new Failure("invalid_event", `The event is not valid: ${describeIssues(issues)}.`);
  return output as OutsideEvent;
}

const canonical = (event: object): string =>
  JSON.stringify(event, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

const validate = defineOperation({
  name: "event_validate",
  summary: "Say whether an event is well formed. Exits 1 if not, and 2 if it cannot be read.",
  tier: "shell",
  input: v.strictObject(SOURCE),
  cli: { help: SOURCE_HELP },
  ignoresConfig: true,
  run: async (source) => ({ valid: true, event_id: (await eventFrom(source)).event_id }),
  render: ({ event_id }) => `The event ${event_id} is valid.`,
});

async function judged(event: OutsideEvent, context: Context): Promise<PolicyVerdict> {
  if (event.kind !== "tool_call") return { decision: "allow", rules: [], reason: "" };
  const { loadPolicy, deciders } = await import("../rules/index.ts");
  return (await loadPolicy()).outsideVerdict(event, context, deciders);
}

const record = defineOperation({
  name: "event_record",
  summary: "Add an event to the ledger, as a digest. The same event twice is recorded once.",
  tier: "shell",
  input: v.strictObject({ ...SOURCE, policy: switchedOff, shadow: switchedOff, full_body: switchedOff }),
  cli: {
    help: {
      ...SOURCE_HELP,
      policy: "Judge it too, and exit as `policy check` does",
      shadow: "Record the decision, and exit 0 whatever it is",
      full_body: "Keep its text too, redacted",
    },
  },
  ignoresConfig: true,
  async run({ policy, shadow, full_body, ...source }, context) {
    const event = await eventFrom(source);
    const ledger = writableLedger(context);
    const subject = sha256(event.event_id).slice(0, 32);
    const earlier = () => {
      const [entry] = ledger.about<{ salt: string; digest: string; decision?: string; exit?: number }>(
        "event",
        subject,
        1,
      );
      if (entry && entry.facts.digest !== sha256(entry.facts.salt + canonical(event)))
        throw new Failure(
          "event_conflict",
          "Another event with that event_id is recorded already. Give each event its own.",
          EXIT.unobserved,
        );
      return entry;
    };
    // A replay is no new step, so it keeps the decision that it had.
    const known = earlier();
    const verdict = policy && !known?.facts.decision ? await judged(event, context) : undefined;
    const salt = crypto.randomUUID();
    const actor = `outside:${event.run_id.replaceAll(":", "_")}`;
    const facts = {
      kind: event.kind,
      step: event.step_index,
      tool: event.tool?.name,
      model: event.meta?.model,
      salt,
      digest: sha256(salt + canonical(event)),
      decision: verdict?.decision,
      exit: verdict && DECISION_EXITS[verdict.decision],
    };
    const decision =
      verdict && verdict.decision !== "allow"
        ? [{ kind: "decision" as const, actor, facts: { decision: verdict.decision, shadow, rules: verdict.rules } }]
        : [];
    const [seq] = ledger.append(() =>
      earlier() ? [] : [{ kind: "event", actor, subject, facts, text: full_body ? event : undefined }, ...decision],
    );
    const said = policy ? (verdict ? facts : known?.facts) : undefined;
    return {
      seq: seq ?? earlier()?.seq,
      duplicate: seq === undefined,
      decision: said?.decision,
      reason: verdict?.reason,
      exit: shadow ? EXIT.done : (said?.exit ?? EXIT.done),
    };
  },
  render: ({ seq, duplicate, decision, reason }) =>
    [`${duplicate ? "Already recorded" : "Recorded"} as entry ${seq}.`, decision?.toUpperCase(), reason]
      .filter(Boolean)
      .join("\n"),
  exitCode: ({ exit }) => exit,
});

export const EVENT_COMMANDS = [record, validate];
