import { isTest } from "../formats/kinds.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Candidate } from "./candidates.ts";
import type { Wanted } from "./wanted.ts";

/** Far more than all other signals together can give, so that it settles the order. */
const DECISIVE = 20;

/** What a chunk earns by holding the phrase or the identifier as it was typed. */
export function phraseBonus({ db }: KnowledgeIndex, { id, owner }: Candidate, wanted: Wanted): number {
  const reach = wanted.isOneWord ? 0 : 1;
  const sql = "SELECT id, body FROM passage WHERE id BETWEEN ? AND ? AND +owner = ?";
  const bodies = new Map(db.query(sql).values(id - reach, id + reach, owner) as [number, string][]);
  const standing = wanted.standing([id - 1, id, id + 1].map((near) => bodies.get(near) ?? ""));
  if (!standing) return 0;
  if (!wanted.isDistinctive) return wanted.isOneWord ? 0 : 1;
  if (standing === "literal") return 2 * DECISIVE;
  // "parse config" in a sentence is hardly `parse_config`.
  return wanted.isOneWord ? 1 : DECISIVE;
}

/** A definition beats the name's uses, and those beat its tests. */
export function codeBonus({ defines, isCode, path }: Candidate, wanted: Wanted, asksForTests: boolean): number {
  const defined = wanted.definedAmong(defines);
  const isPlainWord = wanted.isOneWord && !wanted.isDistinctive && /^[a-z]+$/.test(wanted.names[0] ?? "");
  const bonus = defined * (wanted.isOnlyName && !isPlainWord ? 3 * DECISIVE : 6);
  return isCode && isTest(path) && !asksForTests ? bonus / 2 - 2 : bonus;
}
