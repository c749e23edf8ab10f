import { sha256 } from "../../../core/base/digest.ts";
import { snapshot } from "../../../core/store/database.ts";
import { entryOf, hashOf, type Ledger, type Row } from "./ledger.ts";

export interface Damage {
  seq: number;
  kind: "edited" | "gap" | "truncated" | "text_edited" | "text_missing" | "no_anchor";
  detail: string;
}

/** In the chain from an entry to the end. Evidence rests on all that follows it, since a later run may have failed. */
export function chainDamage(ledger: Ledger, from = 1): Damage[] {
  // Before the rows, which are then at least as new.
  const anchor = ledger.anchor();
  const found: Damage[] = [];
  let before: { seq: number; hash?: string } = { seq: from - 1 };
  for (const row of ledger.db.query<Row, [number]>("SELECT * FROM entry WHERE seq >= ? ORDER BY seq").iterate(from)) {
    const { seq } = row;
    const edited = (at: number): Damage => ({
      seq: at,
      kind: "edited",
      detail: `Entry ${at} is not as it was written.`,
    });
    const isWhole = hashOf(row) === row.hash && (seq !== anchor?.seq || row.hash === anchor.hash);
    if (seq > before.seq + 1)
      found.push({
        seq: seq - 1,
        kind: "gap",
        detail:
          seq - before.seq > 2
            ? `Entries ${before.seq + 1} to ${seq - 1} are missing.`
            : `Entry ${seq - 1} is missing.`,
      });
    else if (isWhole && row.before !== (before.hash ?? row.before) && found.at(-1)?.seq !== seq - 1)
      found.push(edited(seq - 1));
    if (!isWhole) found.push(edited(seq));
    if (row.kind === "erasure" && row.facts.includes("lostAnchor"))
      found.push({
        seq,
        kind: "no_anchor",
        detail: `The note of the ledger's end was gone at entry ${seq}, so entries before it may have been cut off.`,
      });
    before = row;
  }
  if (anchor && anchor.seq > before.seq)
    found.push({
      seq: anchor.seq,
      kind: "truncated",
      detail: `The ledger ends at entry ${before.seq}, but had ${anchor.seq}.`,
    });
  if (!anchor && before.seq > 0)
    found.push({ seq: before.seq, kind: "no_anchor", detail: "The note of the ledger's end, ledger.head, is gone." });
  return found;
}

function textDamage({ db }: Ledger): Damage[] {
  const erasures = db.query<Row, []>("SELECT * FROM entry WHERE kind = 'erasure'").all();
  const erased = new Set(erasures.flatMap((row) => entryOf<{ seqs?: number[] }>(row).facts.seqs ?? []));
  const found: Damage[] = [];
  const sql =
    "SELECT seq, text_digest, salt || body AS salted FROM entry LEFT JOIN entry_text USING (seq) WHERE text_digest != ''";
  for (const { seq, text_digest, salted } of db.query<Row & { salted: string | null }, []>(sql).iterate()) {
    if (salted === null && !erased.has(seq))
      found.push({ seq, kind: "text_missing", detail: `The text of entry ${seq} is gone, and no erasure says so.` });
    if (salted !== null && sha256(salted) !== text_digest)
      found.push({ seq, kind: "text_edited", detail: `The text of entry ${seq} is not as it was written.` });
  }
  return found;
}

export const allDamage = (ledger: Ledger): Damage[] =>
  [...chainDamage(ledger), ...snapshot(ledger.db, () => textDamage(ledger))].sort((a, b) => a.seq - b.seq);

/** Checks each stretch of the chain once, however many entries are asked about. */
export class Soundness {
  private checkedFrom = Number.POSITIVE_INFINITY;
  private damage: Damage[] = [];

  constructor(private readonly ledger: Ledger) {}

  /** What keeps an entry from being relied on. */
  doubtAbout(seq: number): string | undefined {
    if (seq < this.checkedFrom) [this.checkedFrom, this.damage] = [seq, chainDamage(this.ledger, seq)];
    return this.damage.findLast((one) => one.seq >= seq)?.detail;
  }
}
