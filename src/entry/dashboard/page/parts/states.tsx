// A state has the name and the explanation that its feature gives it.
import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { OutputOf } from "../core/api.ts";
import { sentenceOf } from "../core/words.ts";
import { Badge, type Tone } from "./badge.tsx";

type Meanings = OutputOf<"meanings">;
type Kind = keyof Meanings;
export type StateOf<Of extends Kind> = keyof Meanings[Of] & string;

export const KnownMeanings = createContext<Meanings | undefined>(undefined);

/** In the order that they are explained in. */
export const TONES: { [Of in Kind]: Record<StateOf<Of>, Tone> } = {
  memory: {
    live: "plain",
    retired: "bad",
    superseded: "bad",
    stale: "warn",
    pinned: "busy",
    shared: "good",
    personal: "plain",
    decision: "plain",
    observed: "plain",
  },
  base: { ok: "good", indexing: "busy", reindex_required: "warn", root_missing: "bad", error: "bad" },
  decision: { denied: "bad", asked: "warn", overridden: "busy", warned: "plain", shadow: "plain" },
  checkpoint: { loss: "bad", undone: "warn", edit: "plain", restore: "plain", done: "good" },
  file: { failed: "bad", dark: "plain", stale: "warn", verified: "good" },
  check: { passed: "good", failed: "bad", stale: "warn", unobserved: "plain", flaky: "warn" },
  claim: {
    locked: "plain",
    validated: "good",
    contradicted: "bad",
    unsettled: "warn",
    weakened: "warn",
    never_failed: "warn",
    scope_drift: "warn",
  },
  task: {
    pending: "plain",
    active: "busy",
    completed: "warn",
    integrating: "warn",
    integrated: "good",
    cancelled: "plain",
    "sent back": "bad",
    "lease ran out": "bad",
    stranded: "bad",
  },
  item: {
    queued: "warn",
    integrating: "warn",
    verified: "good",
    integrated: "good",
    "sent back": "bad",
    unobserved: "plain",
    "taken out": "plain",
  },
};

export function useMeanings(of: Kind): Record<string, string | undefined> {
  const clauses = Object.entries(useContext(KnownMeanings)?.[of] ?? {});
  return Object.fromEntries(clauses.map(([state, clause]) => [state, sentenceOf(clause)]));
}

export function State<Of extends Kind>({ of, is }: { of: Of; is: StateOf<Of> }): JSX.Element {
  return (
    <Badge tone={TONES[of][is]} title={useMeanings(of)[is]}>
      {is.replaceAll("_", " ")}
    </Badge>
  );
}

/** Explains each of the states that are shown, once. */
export function Legend<Of extends Kind>({ of, shown }: { of: Of; shown: StateOf<Of>[] }): JSX.Element | null {
  const meanings = useMeanings(of);
  if (shown.length === 0) return null;
  return (
    <dl class="legend">
      {(Object.keys(TONES[of]) as StateOf<Of>[])
        .filter((state) => shown.includes(state))
        .map((state) => (
          <div key={state}>
            <dt>
              <State of={of} is={state} />
            </dt>
            <dd>{meanings[state]}</dd>
          </div>
        ))}
    </dl>
  );
}
