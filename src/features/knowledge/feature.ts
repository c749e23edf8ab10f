import { Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { allCorpora, KNOWLEDGE_STORE } from "./corpora.ts";
import { KNOWLEDGE_SECTION } from "./definition.ts";
import type { Outline } from "./formats/outline.ts";
import { COMMITS, HISTORY_BASES, HISTORY_FOLDER } from "./history/bases.ts";
import { OPERATIONS } from "./operations.ts";

export { BASE_MEANINGS } from "./meanings.ts";
export { search as searchKnowledge, show as showPast, status as knowledgeStatus } from "./operations.ts";

const upkeep = () => import("./history/upkeep.ts");

export const feature: Feature = {
  name: "knowledge",
  operations: OPERATIONS,
  sections: [KNOWLEDGE_SECTION],
  store: KNOWLEDGE_STORE,
  scratch: [
    { folder: "knowledge/", mirrorsFiles: true },
    { folder: "structure/", days: 30, megabytes: 256 },
    { folder: HISTORY_FOLDER, erase: async (project) => (await upkeep()).eraseFromHistory(project) },
  ],

  async rebuild(context) {
    const corpora = allCorpora(context);
    if (corpora.length === 0) return undefined;
    const wasDamaged = (await import("./knowledge-index.ts")).discardIfDamaged(context);
    await (await import("./refresh.ts")).refresh(context, corpora, { full: true });
    return wasDamaged ? "Its index was damaged, and is being built again." : undefined;
  },
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),
  jobs: {
    knowledge: async (context) => (await import("./indexer.ts")).build(context),
    "knowledge-second": async (context) => (await import("./indexer.ts")).assist(context),
    "knowledge-reader": async ({ project }) => (await import("./reading/readers.ts")).serveReadings(project.root),
    history: async (context) => (await upkeep()).catchUp(context, HISTORY_BASES),
    commits: async (context) => (await upkeep()).catchUp(context, [COMMITS]),
    pdf: async () => (await import("./formats/pdf.ts")).printPages(),
  },

  async verify(context) {
    const statuses = await (await import("./status.ts")).currentStatus(context, allCorpora(context));
    const broken = statuses.find(({ problem }) => problem);
    if (broken) {
      const fix = `Mend that, or run \`rutter knowledge edit\` or \`rutter knowledge remove\` on it.`;
      throw new Failure("knowledge_base_broken", `${broken.name}: ${broken.problem} ${fix}`);
    }
    const files = statuses.reduce((sum, status) => sum + status.files_indexed, 0);
    return { summary: `${counted(statuses.length, "knowledge base")}, ${counted(files, "file")}`, probes: {} };
  },
};

/** For a move from another tool. False, and nothing changes, when the name is taken. */
export const adoptCorpus = async (context: Context, name: unknown, definition: unknown): Promise<boolean> =>
  (await import("./manage.ts")).adopt(context, name, definition);

export const outlineMarkdown = async (lines: string[]): Promise<Outline> =>
  (await import("./formats/markdown.ts")).markdownOutline(lines);
