import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf, counted } from "../../core/base/words.ts";
import { spelled } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { withPersonal } from "../../core/operation/personal.ts";
import { QuerySchema, switchedOff } from "../../core/operation/schemas.ts";
import { Drifts } from "./anchors/drift.ts";
import { mustFind } from "./lookup.ts";
import { listMarker } from "./openers.ts";
import { askPersonal, defineById, isPersonalId } from "./personal.ts";
import { recall } from "./recall.ts";
import { grantReceipts, noteHistoryRead } from "./receipts.ts";
import {
  ID_HELP,
  IdSchema,
  KINDS,
  type Marked,
  type Memory,
  OBSERVER,
  STATES,
  type Summary,
  summaryOf,
  TIERS,
  type Version,
} from "./record.ts";
import { renderLine, renderRecord, renderText, stateOf } from "./render.ts";
import { latestOf } from "./supersession.ts";
import { noteFetched } from "./usage.ts";
import { lastChangedFirst, MemoryView } from "./view.ts";

export const search = defineOperation({
  name: "memory_search",
  summary: "Search the project's memory by meaning and exact words. Gives ids and gists, best first.",
  tier: "read",
  input: v.strictObject({
    query: QuerySchema,
    limit: v.optional(wholeNumber(1, 50), 5),
    include_retired: switchedOff,
  }),
  cli: {
    positionals: ["query"],
    stdin: "query",
    help: {
      query: "A question, an error or an identifier",
      limit: "How many results",
      include_retired: "Also find retired memories",
    },
  },
  prefersService: true,
  async run(input, context): Promise<{ results: (Marked<Summary> & { score: number })[]; ranked_by: string }> {
    const { query, limit, include_retired } = input;
    const options = { depth: Math.max(24, 2 * limit), withArchived: include_retired, thorough: true };
    const { found, view } = await recall(context, query, options);
    const mark = listMarker(view, new Drifts(view));
    const own = found
      .slice(0, limit)
      .map(({ memory, score }) => ({ ...mark(summaryOf(memory)), score: Number(score.toFixed(2)) }));
    const personal = await askPersonal(search, input, context);
    return {
      results: [...own, ...(personal?.results ?? [])].sort((a, b) => b.score - a.score).slice(0, limit),
      ranked_by: context.embedder ? "text and meaning" : (own.length === 0 && personal?.ranked_by) || "text",
    };
  },
  render({ results, ranked_by }) {
    const caveat = ranked_by === "text" && results.length === 0 ? " Only exact words were compared; try others." : "";
    return results.map(renderLine).join("\n") || `No memory matches.${caveat}`;
  },
});

type Fetched = Marked<Memory> & {
  anchors: string[];
  superseded_by_latest: string | null;
  superseded_by_latest_state: string | null;
};

const RECORD_GAP = "\n\n";

function renderFetched(record: Fetched): string {
  const { superseded_by_latest: latest, superseded_by_latest_state: state } = record;
  return renderRecord(record, latest ? [`latest is ${latest} (${state})`] : []);
}

export const fetch = defineOperation({
  name: "memory_fetch",
  summary: "Read memories in full. Needed before amending or retiring one.",
  tier: "read",
  input: v.strictObject({
    ids: v.pipe(v.array(IdSchema), v.minLength(1, "must name a memory"), v.maxLength(50, "must be at most 50")),
  }),
  cli: { positionals: ["ids"], help: { ids: "Ids, or their first four or more characters" } },
  paged: true,
  async run({ ids }, context): Promise<{ records: Fetched[]; missing: string[] }> {
    const view = new MemoryView(context);
    const drifts = new Drifts(view);
    const mark = listMarker(view, drifts);
    const found = new Map<string, Memory>();
    const missing: string[] = [];
    for (const id of new Set(ids)) {
      const memory = isPersonalId(context, id) ? undefined : view.find(id);
      if (memory) found.set(memory.id, memory);
      else missing.push(id);
    }
    const records = [...found.values()].map((memory) => {
      const latest = memory.superseded_by ? latestOf(view, memory) : undefined;
      const anchors = drifts.anchors(memory.id).map((anchor) => drifts.whereIs(anchor) ?? anchor.pattern);
      return {
        ...mark(memory),
        anchors,
        superseded_by_latest: latest?.id ?? null,
        superseded_by_latest_state: latest?.state ?? null,
      };
    });
    // A record that a cut result does not reach to the end has not been read.
    let end = 0;
    const isShownWhole = (record: Fetched): boolean => {
      end += renderFetched(record).length + RECORD_GAP.length;
      return end <= (context.shownUpTo ?? end) + RECORD_GAP.length;
    };
    grantReceipts(context, records.filter(isShownWhole));
    noteFetched(context, records);
    const rest = { ...context, shownUpTo: context.shownUpTo && context.shownUpTo - end };
    const personal =
      missing.length > 0 ? await withPersonal(rest, (own) => fetch.run({ ids: missing }, own)) : undefined;
    return { records: [...records, ...(personal?.records ?? [])], missing: personal?.missing ?? missing };
  },
  render({ records, missing }) {
    const notFound = missing.length > 0 ? [`Not found: ${missing.join(", ")}`] : [];
    return [...records.map(renderFetched), ...notFound].join(RECORD_GAP);
  },
  fellShort: ({ missing }) => missing.length > 0,
});

type Listed = Marked<Summary> & { rationale?: string; observation?: string };

export const list = defineOperation({
  name: "memory_list",
  summary: "List memories, last changed first. kind=decision gives the decisions with their rationale.",
  tier: "read",
  input: v.strictObject({
    state: v.optional(v.picklist([...STATES, "all"]), "live"),
    tier: v.optional(v.picklist(TIERS)),
    kind: v.optional(v.picklist(KINDS)),
    pinned: switchedOff,
    personal: switchedOff,
    observed: switchedOff,
    limit: v.optional(wholeNumber(1, 1000), 20),
    offset: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 0),
  }),
  cli: {
    only: ["personal", "observed"],
    help: {
      pinned: "Only those that are pinned",
      personal: "Only those that are personal",
      observed: "Only the lessons that Rutter drew from failures, with their counts",
      state: "Which to list",
      tier: "Only this tier",
      kind: "Only this kind",
      limit: "How many",
      offset: "How many to pass over",
    },
  },
  async run(input, context): Promise<{ results: Listed[]; total: number; offset: number }> {
    const { state, tier, kind, pinned, observed, limit, offset } = input;
    const personal = await askPersonal(list, { ...input, personal: false, limit: offset + limit, offset: 0 }, context);
    const view = new MemoryView(context);
    const mark = listMarker(view, new Drifts(view));
    const author = observed ? OBSERVER : undefined;
    const filter = { states: state === "all" ? STATES : [state], tiers: tier ? [tier] : TIERS, kind, author };
    const own = input.personal ? { memories: [], total: 0 } : view[pinned ? "pins" : "page"](filter, offset + limit);
    const results = [...own.memories, ...(personal?.results ?? [])]
      .sort(lastChangedFirst)
      .slice(offset, offset + limit)
      .map((one) =>
        "content" in one
          ? {
              ...mark(summaryOf(one)),
              ...(kind === "decision" && { rationale: one.content }),
              ...(observed && { observation: one.content }),
            }
          : one,
      );
    return { results, total: own.total + (personal?.total ?? 0), offset };
  },
  render({ results, total, offset }, context) {
    if (total === 0) return `No such memories yet. ${spelled(context, "memory_remember")} records one.`;
    const next = offset + results.length;
    const howToGoOn = context.surface === "cli" ? `--offset ${next}` : `offset=${next}`;
    const more = next < total ? [`${counted(total - next, "more", "more")}: pass ${howToGoOn}.`] : [];
    return (
      [
        ...results.map((one) =>
          [renderLine(one), (one.rationale ?? one.observation)?.replace(/^/gm, "  ")].filter(Boolean).join("\n"),
        ),
        ...more,
      ].join("\n") || `The list ends after ${counted(total, "memory", "memories")}.`
    );
  },
});

export const history = defineById({
  name: "memory_history",
  summary: "Show every version of a memory.",
  tier: "read",
  input: v.strictObject({ id: IdSchema }),
  cli: { positionals: ["id"], help: { id: ID_HELP } },
  paged: true,
  run(input, context) {
    const view = new MemoryView(context);
    const found = mustFind(view, input.id);
    const own = view.store.get(found.id);
    // A shared file that differs from the private copy comes last. Its own history is in git.
    const latest = own && own.gist === found.gist && own.content === found.content ? [own] : [own ?? [], found].flat();
    const { id } = found;
    const versions: Version[] = [
      ...view.store.earlierVersions(id),
      ...latest.map(({ id: _id, key: _key, created_at: _created, ...version }) => version),
    ];
    if (!context.isLooking) noteHistoryRead(context, found);
    return { id, versions };
  },
  render: ({ id, versions }) =>
    versions
      .map((entry) => {
        const when = `${entry.updated_at} (${ageOf(entry.updated_at)})`;
        return `[${id}] version ${entry.version}, ${stateOf(entry)}${entry.pinned ? ", pinned" : ""}, ${when}, by ${entry.author}\n${renderText(entry)}`;
      })
      .join("\n\n"),
});
