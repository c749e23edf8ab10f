import * as v from "valibot";
import { Failure } from "../base/failure.ts";
import { oneLine, someText } from "../operation/text-fields.ts";
import { findCredentials } from "../secrets/credentials.ts";

export const TIERS = ["journal", "long_term"] as const;
export const STATES = ["live", "superseded", "retired"] as const;

/** One state of a memory. Every change makes a new version and keeps the one before. */
export interface Version {
  version: number;
  tier: (typeof TIERS)[number];
  state: (typeof STATES)[number];
  gist: string;
  content: string;
  superseded_by: string | null;
  reason: string | null;
  author: string;
  updated_at: string;
}

export interface Memory extends Version {
  id: string;
  /** The label that it had in an imported file. */
  key: string | null;
  created_at: string;
}

export type Summary = Omit<Memory, "content" | "reason" | "author">;

export function summaryOf(memory: Summary): Summary {
  const { id, key, version, tier, state, gist, superseded_by, created_at, updated_at } = memory;
  return { id, key, version, tier, state, gist, superseded_by, created_at, updated_at };
}

// No i, l, o or u, which are misread. A letter comes first, so that an id is never taken for a number.
const ID_LETTERS = "abcdefghjkmnpqrstvwxyz";
const ID_CHARACTERS = `0123456789${ID_LETTERS}`;
export const ID_PATTERN = /^[a-z][a-z\d]{7}$/;

export function newId(): string {
  const pick = (byte: number, at: number): string | undefined =>
    at === 0 ? ID_LETTERS[byte % ID_LETTERS.length] : ID_CHARACTERS[byte % ID_CHARACTERS.length];
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), pick).join("");
}

export function firstVersion(text: Pick<Version, "gist" | "content" | "author">): Memory {
  const now = new Date().toISOString();
  const fresh = { version: 1, tier: "journal", state: "live", superseded_by: null, reason: null } as const;
  return { id: newId(), key: null, ...fresh, ...text, created_at: now, updated_at: now };
}

const GIST_WORD_LIMIT = 64;

export const GistSchema: v.GenericSchema<string> = v.pipe(
  oneLine(1024),
  v.check(
    (gist) => gist.split(/ +/).length <= GIST_WORD_LIMIT,
    `must be at most ${GIST_WORD_LIMIT} words; details belong in the content`,
  ),
);
export const ContentSchema = someText(200_000);
export const ReasonSchema = oneLine(1024);

export const ID_HELP = "An id, or its first four or more characters";

/** Takes an id as it is shown too: `[k3f9x2ab]`. */
export const IdSchema: v.GenericSchema<string> = v.pipe(
  oneLine(64),
  v.transform((id) => id.replace(/^\[|\]$/g, "").toLowerCase()),
);

export function refuseCredentials(fields: Record<string, string | null | undefined>, place = ""): void {
  for (const [field, value] of Object.entries(fields)) {
    const [found] = findCredentials(value ?? "");
    if (!found) continue;
    const where = value?.includes("\n") ? ` on its line ${value.slice(0, found.start).split("\n").length}` : "";
    throw new Failure(
      "credential",
      `${place}The ${field} holds a credential (${found.kind})${where}, so nothing was stored. ` +
        "Say where the value is kept instead, or write a placeholder such as <token>.",
    );
  }
}
