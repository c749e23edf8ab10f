import type { HookEvent } from "../call/event.ts";
import type { Facts } from "../call/facts.ts";
import type { WatchRequest } from "../call/marking.ts";
import type { Want } from "./wants.ts";

/** From the loosest to the strictest. */
export const LEVELS = ["off", "warn", "ask", "deny"] as const;

export type Level = (typeof LEVELS)[number];

/** There is no way to allow a call: that would skip the person's own permission prompts. */
export interface Outcome {
  /** Text for the model. */
  context?: string;
  /** A line for the person. */
  notice?: string;
  /** Stops a call. At the end of a turn, it holds the turn. */
  stop?: { decision: "deny" | "ask"; reason: string };
}

/** What one rule, built in or the project's own, says of a call. */
export interface Ruling {
  pack: string;
  rule: string;
  level: Exclude<Level, "off"> | "overridden";
  /** For the agent. Without it the ruling is only recorded. */
  line?: string;
  /** The agent's own, for an override. */
  reason?: string;
  /** Shadow mode keeps it from taking effect. */
  isShadow?: boolean;
  /** The rule could not look. */
  unchecked?: boolean;
}

/** What a feature makes of an event. Coming to it writes nothing, so it may be done twice, or only to see. */
export interface Decision extends Outcome {
  rulings?: Ruling[];
  /** Asks to be told what the call changed. */
  watch?: WatchRequest;
  /** What must have been run before the turn ends. */
  wants?: Want[];
  /** The rest of the decision, once every feature's wants are judged. */
  conclude?(unmet: Want[]): Decisions;
  /** For the journal's line. It holds no text of the user's. */
  note?: object;
  /** Kept apart from that line. With any, the call's own text is kept too, redacted. */
  text?: object;
  /** Stands for the call's text, which is secret. */
  withheld?: string;
  /** Once the verdict is final, and before the reply, which it may add to. */
  settle?(verdict: Outcome): Decisions | Promise<Decisions>;
  /** Once every feature has settled, and so on the files as they are left. Not before a call that is denied. */
  checkpoint?(): Promise<Decisions>;
  /** Once the reply has been printed. `shown` is the model's text, with any that waits for the next event. */
  record?(verdict: Outcome, shown: string): unknown;
}

export type Decisions = Decision | undefined | Decisions[];

export interface Decider {
  /** Its notes in the journal go by this. */
  name: string;
  decide(event: HookEvent, facts: Facts): Decisions | Promise<Decisions>;
}
