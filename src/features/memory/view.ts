import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { isTrusted } from "../../core/project/trust.ts";
import type { Memory, Summary } from "./record.ts";
import { MEMORY_STORE } from "./schema.ts";
import { type Filter, type MemoryStore, openMemory } from "./store.ts";
import { noteWith, pinItem, TEAM_FOLDER, type TeamNote } from "./team/notes.ts";
import { syncTeam, type TeamView } from "./team/sync.ts";

const SHORTEST_ID_PREFIX = 4;

const sameText = (a: Memory, b: Memory): boolean => a.gist === b.gist && a.content === b.content;

const passes = ({ state, tier, kind, author }: Memory, filter: Filter): boolean =>
  filter.states.includes(state) &&
  filter.tiers.includes(tier) &&
  (filter.kind ?? kind) === kind &&
  (filter.author ?? author) === author;

export const lastChangedFirst = (a: Summary, b: Summary): number =>
  Number(b.updated_at > a.updated_at) - Number(b.updated_at < a.updated_at);

/** Told without opening the store, which would make its file. */
export const mayHaveMemories = ({ root, stateDir }: Project): boolean =>
  [`${stateDir}/${MEMORY_STORE.database.file}`, `${root}/${TEAM_FOLDER}`].some((path) => statIfThere(path));

/** The memories as one worktree has them: the private ones, with its shared files laid over them. */
export class MemoryView {
  readonly store: MemoryStore;
  readonly team: TeamView;

  constructor(readonly context: Pick<Context, "project" | "resources" | "surface">) {
    this.store = context.resources.use(openMemory);
    this.team = syncTeam(context, this.store);
  }

  get(id: string): Memory | undefined {
    const own = this.store.get(id);
    if (this.context.project.isPersonal) return own && this.labelled(own);
    const note = this.note(id);
    if (!note) {
      const isWithdrawn = own?.state === "live" && this.team.withdrawn.has(id);
      return isWithdrawn ? { ...own, state: "retired", reason: "Its shared file was deleted on this branch." } : own;
    }
    const { memory } = note;
    const isOwnText = own !== undefined && sameText(own, memory);
    const pinned = memory.pinned && ((isOwnText && own.pinned) || isTrusted(this.context.project, pinItem(memory)));
    const known = isOwnText ? { tier: own.tier, author: own.author, updated_at: own.updated_at } : {};
    return { ...memory, ...known, key: own?.key ?? null, version: (own?.version ?? 0) + Number(!isOwnText), pinned };
  }

  note(id: string): TeamNote | undefined {
    const digest = this.team.files.get(id)?.digest;
    return digest ? noteWith(this.store, digest) : undefined;
  }

  /** What its anchors are kept under. */
  holderOf(id: string): string {
    return this.team.files.get(id)?.digest ?? id;
  }

  /** By its id, or by the start of one. */
  find(prefix: string): Memory | undefined {
    if (prefix.length < SHORTEST_ID_PREFIX) return undefined;
    const own = this.store.where("id BETWEEN ?1 AND ?1 || '~' LIMIT 5", prefix).map(({ id }) => id);
    const [id, ...others] = new Set([...own, ...this.team.files.keys().filter((one) => one.startsWith(prefix))]);
    if (others.length === 0) return id ? this.get(id) : undefined;
    throw new Failure(
      "ambiguous_id",
      `${prefix} starts several ids (${[id, ...others].slice(0, 5).join(", ")}). Give one.`,
    );
  }

  /** By their owner numbers in the index. Those of other worktrees' files are left out. */
  summaries(owners: number[]): Map<number, Summary> {
    const found = this.store.summaries(owners);
    for (const [owner, summary] of found) {
      const { id } = this.labelled(summary);
      if (this.team.files.has(id)) found.delete(owner);
      else if (this.team.withdrawn.has(id)) found.set(owner, this.get(id) as Memory);
    }
    for (const [id, { owner }] of this.team.files) {
      const memory = owners.includes(owner) && this.get(id);
      if (memory) found.set(owner, memory);
    }
    return found;
  }

  /** Last changed first. */
  page(filter: Filter, limit: number, offset = 0): { memories: Memory[]; total: number } {
    const overlaid = [...this.team.files.keys(), ...this.team.withdrawn];
    const shared = overlaid.flatMap((id) => this.get(id) ?? []).filter((memory) => passes(memory, filter));
    const memories = [...this.store.page(filter, offset + limit, overlaid), ...shared]
      .sort(lastChangedFirst)
      .slice(offset, offset + limit)
      .map((memory) => this.labelled(memory));
    return { memories, total: this.store.count(filter, overlaid) + shared.length };
  }

  /** Of every live memory, least lately changed first. */
  gists(): Pick<Memory, "id" | "gist">[] {
    const sql = "SELECT id, gist, updated_at FROM memory NOT INDEXED WHERE state = 'live'";
    const overlaid = new Set([...this.team.files.keys(), ...this.team.withdrawn]);
    const own = this.store.db
      .query<Memory, []>(sql)
      .all()
      .filter(({ id }) => !overlaid.has(id));
    const shared = [...overlaid].flatMap((id) => this.get(id) ?? []).filter(({ state }) => state === "live");
    return [...own, ...shared].sort((a, b) => lastChangedFirst(b, a));
  }

  /** A page of the live pins alone. */
  pins(filter: Filter, limit: number, offset = 0): { memories: Memory[]; total: number } {
    const pins = this.openers().filter((memory) => memory.pinned && passes(memory, filter));
    return { memories: pins.sort(lastChangedFirst).slice(offset, offset + limit), total: pins.length };
  }

  /** The live pins and decisions. */
  openers(): Memory[] {
    const sql = "SELECT id FROM memory WHERE state = 'live' AND (pinned OR kind = 'decision')";
    const shared = this.team.files.entries().flatMap(([id, { opens }]) => (opens ? [id] : []));
    return [...new Set([...(this.store.db.query(sql).values().flat() as string[]), ...shared])]
      .flatMap((id) => this.get(id) ?? [])
      .filter(({ state, pinned, kind }) => state === "live" && (pinned || kind === "decision"));
  }

  /** Changes what it is given, which the store has just made. */
  private labelled<T extends Summary>(memory: T): T {
    if (this.context.project.isPersonal) memory.personal = true;
    return memory;
  }
}
