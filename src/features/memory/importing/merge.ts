import { anchorsOf, saveAnchor } from "../anchors/table.ts";
import { type Memory, newId, substanceOf, type Version } from "../record.ts";
import { holderOfText, type MemoryStore } from "../store.ts";
import { checkChain } from "../supersession.ts";
import { badLine, type ImportedLine, type ImportedVersion } from "./format.ts";

export interface MergeCounts {
  added: number;
  updated: number;
  unchanged: number;
}

type Identified = ImportedLine & { id: string };

const textKey = (key: string | null | undefined, { gist, content }: { gist: string; content: string }): string =>
  JSON.stringify([key ?? null, gist, content]);

/** A line without an id is the stored memory that has, or once had, its key and text. Otherwise it is new. */
function identify(store: MemoryStore, stored: Memory[], lines: ImportedLine[]): Identified[] {
  const byText = new Map<string, string>();
  for (const memory of stored) {
    const earlier = memory.version > 1 ? store.earlierVersions(memory.id) : [];
    for (const version of [...earlier, memory]) byText.set(textKey(memory.key, version), memory.id);
  }
  return lines.map((line) => {
    const text = textKey(line.key, line);
    const id = line.id ?? byText.get(text) ?? newId();
    byText.set(text, id);
    return { ...line, id };
  });
}

/** Resolves a key or id, in the file first and then in the store. */
function linkResolver(stored: Memory[], lines: Identified[]): (label: string, place: string) => string {
  const scopes = [lines, stored].map((records) => {
    const ids = new Map<string, Set<string>>();
    for (const { id, key } of records)
      for (const label of [id, key ?? id]) ids.set(label, (ids.get(label) ?? new Set()).add(id));
    return ids;
  });
  return (label, place) => {
    const [id, another] = scopes.find((ids) => ids.has(label))?.get(label) ?? [];
    if (!id) throw badLine(place, `superseded_by names "${label}", which is no key or id in the file or the store.`);
    if (another) throw badLine(place, `superseded_by names "${label}", which is the key of several memories.`);
    return id;
  };
}

function toVersion(imported: ImportedVersion, version: number, fallbackTime: string): Version {
  const {
    gist,
    content,
    tier,
    kind,
    pinned,
    files,
    commands,
    author,
    superseded_by = null,
    reason = null,
    updated_at = fallbackTime,
  } = imported;
  const state = imported.state ?? (superseded_by ? "superseded" : "live");
  return {
    version,
    tier,
    state,
    kind,
    pinned,
    gist,
    content,
    files,
    commands,
    superseded_by,
    reason,
    author,
    updated_at,
  };
}

/** What this store knows of a text goes before what the file says. */
function keepBaselines(store: MemoryStore, id: string, version: ImportedVersion): void {
  const holder = holderOfText(id, version);
  if (version.baselines.length === 0 || anchorsOf(store, holder).length > 0) return;
  for (const anchor of version.baselines) saveAnchor(store, { ...anchor, holder, id });
}

const sayingOf = (version: Version): string => substanceOf(version) + version.reason;

/** Adds the versions that the store lacks, so that neither side loses one. The one written last ends up current. */
function extender(store: MemoryStore, now: string): (memory: Memory, versions: Version[]) => boolean {
  const knownById = new Map<string, Set<string>>();
  // A text can come back after a change, so it is told apart by its time. One that has none was given `now`.
  const marksOf = (version: Version): string[] => [version.updated_at, now].map((time) => time + sayingOf(version));

  return (memory, versions) => {
    const known = knownById.get(memory.id) ?? new Set([...store.earlierVersions(memory.id), memory].flatMap(marksOf));
    knownById.set(memory.id, known);
    let current = memory;
    for (const version of versions) {
      if (known.has(version.updated_at + sayingOf(version))) continue;
      for (const mark of marksOf(version)) known.add(mark);
      current = store.revise(current, version);
    }
    if (memory.updated_at > current.updated_at) store.revise(current, memory);
    return current !== memory;
  };
}

/** Takes what another tool has changed since its last import, and keeps all that was done here. */
function follow(store: MemoryStore, memory: Memory, source: Version, owns: (keyof Version)[][]): boolean {
  const versions = [...store.earlierVersions(memory.id), memory];
  const changed = owns.filter((group) => {
    const differ = (a: Version, b?: Version): boolean => group.some((field) => !Bun.deepEquals(a[field], b?.[field]));
    const changes = versions.filter((version, at) => differ(version, versions[at - 1]));
    const isPutAwayHere =
      group.includes("state") && memory.state !== "live" && changes.at(-1)?.author !== source.author;
    const lastImported = changes.findLast(({ author }) => author === source.author);
    return !isPutAwayHere && differ(source, memory) && differ(source, lastImported);
  });
  if (changed.length === 0) return false;
  // A decision record keeps its date when its status changes.
  const time = source.updated_at > memory.updated_at && { updated_at: source.updated_at };
  const fields = Object.fromEntries(changed.flat().map((field) => [field, source[field]]));
  store.revise(memory, { ...fields, ...time, author: source.author });
  return true;
}

/** Call inside a transaction: a bad line throws, and must undo the lines before it. */
export function mergeLines(store: MemoryStore, parsed: ImportedLine[]): MergeCounts {
  const now = new Date().toISOString();
  const stored = store.all();
  const lines = identify(store, stored, parsed);
  const resolve = linkResolver(stored, lines);
  const extend = extender(store, now);
  const counts: MergeCounts = { added: 0, updated: 0, unchanged: 0 };
  const linked: Identified[] = [];

  for (const line of lines) {
    const time = line.created_at ?? now;
    const superseded_by = line.superseded_by && resolve(line.superseded_by, line.place);
    const earlier = line.history.map((version, at) => toVersion(version, at + 1, time));
    const current = toVersion({ ...line, superseded_by }, earlier.length + 1, time);
    for (const version of [...line.history, line]) keepBaselines(store, line.id, version);
    const existing = store.get(line.id);
    if (existing) {
      const isChanged = line.owns
        ? follow(store, existing, current, line.owns)
        : extend(existing, [...earlier, current]);
      counts[isChanged ? "updated" : "unchanged"]++;
    } else {
      const created_at = line.created_at ?? (earlier[0] ?? current).updated_at;
      store.insert({ id: line.id, key: line.key ?? null, ...current, created_at }, earlier);
      counts.added++;
    }
    if (superseded_by) linked.push(line);
  }
  for (const { id, place } of linked) checkChain(store, store.get(id) as Memory, place);
  return counts;
}
