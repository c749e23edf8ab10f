// Which record replaced which. Either of the two may say so, by a link, a file's name or a number.
import { basename, dirname, resolve } from "node:path";
import type { DecisionRecord } from "./decisions.ts";
import { isPartial } from "./status.ts";

export type Placed = DecisionRecord & { file: string };

const LINK = /\[([^\]]*)\]\(<?([^()\s>]*)[^()]*\)/g;
const NOT_A_NUMBER = /https?:\S+|\d{4}-\d\d-\d\d|\d+(?:\.\d+)+/g;

/** "Supersedes ADR 4", and not "supersedes the logging in ADR 4" or "supersedes ADR 4's logging". */
const NAMES_AT_ONCE = /^(?:.*?super[sc]edes)?[\s:*_]*(?:\[|(?:\w+-)?adr|#?\d|[\w./-]+\.md)(?!.*\d\W*['’]s\b)/i;

const only = <T>(found: T[]): T[] => (found.length === 1 ? found : []);

function namedIn(text: string, from: Placed, records: Placed[]): Placed[] {
  const others = records.filter((one) => one !== from);
  const nearest = (found: Placed[]): Placed[] => {
    const isNear = ({ file }: Placed): boolean => dirname(file) === dirname(from.file);
    return only(found.some(isNear) ? found.filter(isNear) : found);
  };
  const byName = (target: string): Placed[] => {
    const path = target.replace(/#.*/, "").replaceAll("%20", " ");
    const exact = only(others.filter(({ file }) => file === resolve(dirname(from.file), path)));
    const stem = (name: string): string => basename(name).replace(/\.md$/i, "");
    return exact.length > 0 ? exact : nearest(others.filter(({ file, label }) => !label && stem(file) === stem(path)));
  };
  const found: Placed[] = [];
  const rest = text
    .replace(LINK, (_, words: string, target: string) => {
      const linked = byName(target);
      found.push(...linked);
      return linked.length > 0 ? "" : words;
    })
    .replace(/[\w./-]*\w[.-]\w[\w./-]*\w/g, (name) => {
      const linked = byName(name);
      found.push(...linked);
      return linked.length > 0 ? "" : name;
    })
    .replace(NOT_A_NUMBER, "");
  // Not any number: "superseded by the move to Java 17" names no record.
  for (const [, digits] of rest.matchAll(
    /(?:\badr[\s_#-]*(?:[a-z]+-){0,2}|(?:^|\bby|des|,|\band)[\s:*[#]*|\b(?=0\d))(\d{1,5})\b/gim,
  ))
    found.push(...nearest(others.filter(({ number }) => number === Number(digits))));
  return found;
}

/** From each record that was replaced whole to the one that replaced it. */
export function successorsAmong(records: Placed[]): Map<Placed, Placed> {
  const successors = new Map<Placed, Placed>();
  function link(older: Placed, newer: Placed | undefined): void {
    // Two that each name the other cannot both be right.
    for (let next = newer; next; next = successors.get(next)) if (next === older) return;
    if (newer && !successors.has(older)) successors.set(older, newer);
  }
  for (const record of records)
    if (record.standing === "superseded") link(record, namedIn(record.successor, record, records)[0]);
  // A proposal has replaced nothing yet.
  for (const record of records.filter(({ standing }) => standing !== "not in force")) {
    const claims = record.predecessors
      .split("\n")
      .map((line) => line.replace(/(?:;|\b(?:amends|extends|relate[sd]|see)\b)(?![^[]*\]).*/i, ""))
      .filter((line) => NAMES_AT_ONCE.test(line) && !isPartial(line.replace(LINK, "")));
    for (const older of claims.flatMap((line) => namedIn(line, record, records)))
      if (older.standing !== "partly superseded") link(older, record);
  }
  return successors;
}
