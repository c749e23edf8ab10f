import { join } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { orPersonal } from "../../core/operation/personal.ts";
import { Config } from "../../core/project/config.ts";
import { bestEffort } from "../../core/project/log.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { allAnchors, isAnchoredAt } from "./anchors/lookup.ts";
import { type Anchor, anchorsOf } from "./anchors/table.ts";
import { amend, retire } from "./changes.ts";
import { CONSOLIDATION } from "./consolidation/operations.ts";
import { erase, unfinishedErasure } from "./erase.ts";
import { phraseEraser } from "./erase-copies.ts";
import { exportAll, exportLines } from "./export.ts";
import { importAll } from "./import.ts";
import { INSIGHT } from "./insight.ts";
import { mustFind } from "./lookup.ts";
import { afterLoss, mendIndex } from "./mending.ts";
import { chooseOperation } from "./moments/choose.ts";
import { trapOf } from "./observed/lessons.ts";
import { OBSERVED_FILE, openObservations } from "./observed/store.ts";
import { writePolicy } from "./policy.ts";
import { listPushes } from "./pushes.ts";
import { fetch, history, list, search } from "./reads.ts";
import { type Memory, OBSERVER, STATES, TIERS } from "./record.ts";
import { remember, similar } from "./remember.ts";
import { MEMORY_STORE } from "./schema.ts";
import { MEMORY_SECTION } from "./settings.ts";
import { show } from "./show.ts";
import { openMemory } from "./store.ts";
import { pinItem, TEAM_FOLDER } from "./team/notes.ts";
import { TENDING } from "./tending.ts";
import { MemoryView, mayHaveMemories } from "./view.ts";

/** What another feature may know of a memory. Its anchors include those that its text implies. */
export type Lesson = Pick<Memory, "id" | "gist" | "content" | "files" | "commands"> & {
  /** Of one that is as it was observed: the command, if it is its spelling that fails. */
  observed?: { fails?: string };
};

export function lessonOf(id: string, context: Context): Lesson {
  const view = new MemoryView(context);
  const memory = mustFind(view, id);
  const anchors = anchorsOf(view.store, view.holderOf(memory.id));
  const patterns = (isCommand: boolean): string[] =>
    anchors.filter(({ kind }) => (kind === "command") === isCommand).map(({ paths }) => paths.at(-1) as string);
  if (memory.author === OBSERVER) {
    const { trigger, remedy, last } = trapOf(memory.id, context) ?? {};
    const isRespelled = remedy?.kind === "instead" && last?.blamed;
    return { ...memory, observed: isRespelled ? { fails: trigger?.words.join(" ") } : {} };
  }
  return {
    id: memory.id,
    gist: memory.gist,
    content: memory.content,
    files: patterns(false),
    commands: patterns(true),
  };
}

/** The live memories that are anchored to any of these paths, or to something in them. */
export function lessonsAbout(paths: string[], context: Context): Pick<Memory, "id" | "gist">[] {
  if (!mayHaveMemories(context.project)) return [];
  const view = new MemoryView(context);
  const isAbout = (pattern: string, kind: Anchor["kind"]): boolean =>
    kind !== "command" &&
    paths.some((path) => path === "." || isWithin(pattern, path) || isAnchoredAt(kind, pattern, path));
  const anchors = allAnchors(view.store).filter(
    ({ holder, id, kind, paths: own }) => holder === view.holderOf(id) && own.some((one) => isAbout(one, kind)),
  );
  return [...new Set(anchors.map(({ id }) => id))].flatMap((id) =>
    [view.get(id)].flatMap((memory) => (memory?.state === "live" ? { id, gist: memory.gist } : [])),
  );
}

export { why } from "./insight.ts";
export { MEMORY_MEANINGS } from "./meanings.ts";
export { confirm, pin, restore, review, shareOne } from "./tending.ts";
export { amend, fetch, history, list, listPushes, retire, search, show };

export const feature: Feature = {
  name: "memory",
  operations: [
    orPersonal(remember, "Keep it for all your projects, in a store of your own"),
    search,
    fetch,
    amend,
    retire,
    list,
    history,
    erase,
    orPersonal(exportAll, "Your personal memories, which no other export holds"),
    orPersonal(importAll, "Into your personal memories"),
    similar,
    chooseOperation,
    ...TENDING,
    ...INSIGHT,
    show,
    listPushes,
    ...CONSOLIDATION,
  ],
  sections: [MEMORY_SECTION],
  store: { ...MEMORY_STORE, eraserOf: phraseEraser },
  expendable: [{ file: OBSERVED_FILE, open: openObservations }],
  rebuild: async (context) => mendIndex(context),
  hasState: ({ stateDir }) => sizeOf(`${stateDir}/${MEMORY_STORE.database.file}`) > 0,

  afterLoss,
  takeMissing: async (backup, context) =>
    (await import("./importing/run.ts")).importLines(exportLines(backup), context),
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),
  subagents: async () => [(await import("./consolidation/subagent.ts")).CONSOLIDATOR],
  index: ({ resources }) => resources.use(openMemory).index,

  async review(place) {
    const { problems, untrusted } = writePolicy(place.project);
    // A store that cannot be opened is reported by whatever needs it.
    const hasTeamFiles = statIfThere(join(place.project.root, TEAM_FOLDER));
    const view =
      hasTeamFiles && bestEffort(place.project, "team files", () => new MemoryView({ ...place, surface: "cli" }));
    if (!view) return { problems, untrusted };
    const opening = [...view.team.files].flatMap(([id, { opens }]) => (opens && view.note(id)?.memory) || []);
    const pins = opening.filter(({ id, pinned }) => pinned && !view.get(id)?.pinned).map(pinItem);
    return { problems: [...problems, ...view.team.problems], untrusted: [...untrusted, ...pins] };
  },

  async verify({ project, resources }) {
    const store = resources.use(openMemory);
    if (!store.index.isSound())
      throw new Failure("index_damaged", "Its text index is damaged. Run `rutter doctor --fix`.");
    const unfinished = unfinishedErasure(store);
    if (unfinished) {
      throw new Failure("erase_unfinished", `An erase was cut short. Run \`rutter memory erase ${unfinished} --yes\`.`);
    }
    const live = { states: ["live"], tiers: TIERS };
    const total = store.count({ states: STATES, tiers: TIERS });
    const pushes = new Config(project).read(MEMORY_SECTION).push_limit > 0;
    const [newest] = pushes ? store.page(live, 1) : [];
    return {
      summary: `${counted(total, "memory", "memories")}, ${store.count(live).toLocaleString("en")} live`,
      probes: {
        "session-start": "",
        "subagent-start": "",
        prompt: newest && `${newest.gist} ${newest.content.slice(0, 200)}`,
      },
    };
  },
};
