// Definitions only: each loads its code when it runs, since every command and session start loads this.
import * as v from "valibot";
import { usageFailure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { counted } from "../../core/base/words.ts";
import { type Context, confirmation } from "../../core/operation/context.ts";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { oneLine, QuerySchema, switchedOff } from "../../core/operation/schemas.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { basesNamed, type Corpus } from "./corpora.ts";
import { FIELDS, NameSchema } from "./definition.ts";
import type { HistoryBase } from "./history/bases.ts";
import { renderShown } from "./history/wording.ts";
import { NONE_YET, renderAnswer, renderBuilt, renderLine, renderStatus } from "./render.ts";
import type { Answer } from "./search.ts";
import type { Status } from "./status.ts";
import { structure } from "./structure/operation.ts";

const manage = () => import("./manage.ts");
const upkeep = () => import("./history/upkeep.ts");
const isUnusable = ({ problem }: Status): boolean => problem !== undefined;

const HELP = {
  name: "The knowledge base",
  path: "Its folder",
  description: "What it holds, so that an agent knows when to search it",
  include: "Only files that match this glob, as in .gitignore; repeatable",
  exclude: "Leave out what matches this glob; repeatable",
  git_mode: "Files that git does not ignore, those that it tracks, or all whatever git says",
  max_file_bytes: "Pass over larger files; by default 1 MiB, and 32 MiB for a PDF, Word document or notebook",
  wait: "Return when it is fully embedded, and show progress",
};

function named(context: Context, name: string): Corpus {
  const [corpus] = basesNamed(context, [name]).corpora;
  if (corpus) return corpus;
  throw usageFailure(`${name} is no folder, and can only be searched, refreshed or removed.`);
}

const pastStatuses = async (context: Context, past: HistoryBase[]): Promise<Status[]> =>
  past.length > 0 ? (await import("./history/status.ts")).historyStatuses(context, past) : [];

async function statuses(context: Context, name?: string): Promise<{ knowledge_bases: Status[] }> {
  const { corpora, past } = basesNamed(context, [name]);
  const own = await (await import("./status.ts")).currentStatus(context, corpora);
  return { knowledge_bases: [...own, ...(await pastStatuses(context, past))] };
}

const eachBy =
  (render: (status: Status) => string) =>
  ({ knowledge_bases }: { knowledge_bases: Status[] }): string =>
    knowledge_bases.map(render).join("\n") || NONE_YET;

export const search = defineOperation({
  name: "knowledge_search",
  summary:
    "Search the project's indexed documents and code by meaning, exact phrase or identifier. " +
    "Quotes current text with file and lines, best first.",
  tier: "read",
  input: v.strictObject({
    query: QuerySchema,
    knowledge_bases: v.optional(v.array(NameSchema)),
    limit: v.optional(wholeNumber(1, 100), 5),
    full: switchedOff,
    no_record: switchedOff,
  }),
  cli: {
    positionals: ["query"],
    stdin: "query",
    flags: { knowledge_bases: "knowledge-base" },
    only: ["no_record"],
    help: {
      no_record: "Leave it out of the counts of searches",
      query: "A question, a phrase or an identifier",
      knowledge_bases: "Only this one; repeatable",
      limit: "How many results",
      full: "Print whole passages, rather than the lines that matter",
    },
  },
  prefersService: true,
  async run({ query, knowledge_bases = [], limit, full, no_record }, context): Promise<Answer> {
    const { corpora, past } = basesNamed(context, knowledge_bases);
    const withLeft = [...new Set(corpora.flatMap((corpus) => [corpus, ...(corpus.leavesTo ?? [])]))];
    const areNamed = knowledge_bases.length > 0;
    const bases = { corpora: areNamed ? withLeft : corpora, past, areNamed };
    const answer = await (await import("./search.ts")).search(
      { ...context, isLooking: no_record },
      bases,
      query,
      limit,
    );
    return full ? { ...answer, results: answer.results.map(({ excerpt, uses, ...whole }) => whole) } : answer;
  },
  render: renderAnswer,
});

export const show = defineOperation({
  name: "knowledge_show",
  summary: "Print a commit, or the part of a past session around a result.",
  tier: "shell",
  unstored: ["id"],
  input: v.strictObject({
    id: v.pipe(oneLine(200), v.minLength(4, "must have at least 4 characters")),
    around: v.optional(wholeNumber(0, 1000), 5),
  }),
  cli: {
    positionals: ["id"],
    help: { id: "From a result, or the start of a session's id", around: "How many steps on either side" },
  },
  run: async ({ id, around }, context) => (await import("./history/show.ts")).show(context, id, around),
  render: renderShown,
});

const list = defineOperation({
  name: "knowledge_list",
  summary: "List the knowledge bases.",
  tier: "read",
  input: v.strictObject({}),
  run: (_input, context) => statuses(context),
  render: eachBy(renderLine),
});

export const status = defineOperation({
  name: "knowledge_status",
  summary: "Show a knowledge base's filters, progress and skipped files.",
  tier: "read",
  input: v.strictObject({ knowledge_base: v.optional(NameSchema) }),
  cli: {
    positionals: ["knowledge_base"],
    flags: { knowledge_base: "name" },
    help: { knowledge_base: "Only this one" },
  },
  run: ({ knowledge_base }, context) => statuses(context, knowledge_base),
  render: eachBy(renderStatus),
});

const add = defineOperation({
  name: "knowledge_add",
  summary: "Index a folder of documents or code. It then follows its files by itself. Globs are as in .gitignore.",
  tier: "reach",
  input: v.strictObject({
    name: NameSchema,
    path: FIELDS.path,
    description: FIELDS.description,
    include: v.optional(FIELDS.include),
    exclude: v.optional(FIELDS.exclude),
    git_mode: v.optional(FIELDS.git_mode, "all"),
    max_file_bytes: v.optional(FIELDS.max_file_bytes),
    wait: switchedOff,
  }),
  cli: { positionals: ["name"], help: { ...HELP, name: "A name for it" }, only: ["wait"] },
  run: async ({ name, wait, include = [], exclude = [], ...rest }, context) =>
    (await manage()).add(context, name, { ...rest, include, exclude }, wait),
  render: (built) => `Added ${renderBuilt(built)}`,
  fellShort: isUnusable,
});

/** A shell has no other way to give an empty list. */
const globsOrNone = v.pipe(
  v.array(v.string()),
  v.transform((globs) => globs.filter(Boolean)),
  FIELDS.include,
);

const edit = defineOperation({
  name: "knowledge_edit",
  summary: "Change the given fields of a knowledge base.",
  tier: "reach",
  input: v.strictObject({
    name: NameSchema,
    ...v.partial(v.object({ ...FIELDS, include: globsOrNone, exclude: globsOrNone })).entries,
    wait: switchedOff,
  }),
  cli: {
    positionals: ["name"],
    help: {
      ...HELP,
      include: `${HELP.include}; replaces the list, and "" empties it`,
      exclude: `${HELP.exclude}; likewise`,
    },
    only: ["wait"],
  },
  async run({ name, wait, ...change }, context) {
    if (Object.keys(change).length === 0) throw usageFailure(`Give one to change: ${Object.keys(FIELDS).join(", ")}.`);
    return (await manage()).edit(context, named(context, name), change, wait);
  },
  render: (built) => `Changed ${built.declared ? `${PROJECT_CONFIG}: ` : ""}${renderBuilt(built)}`,
  fellShort: isUnusable,
});

const refresh = defineOperation({
  name: "knowledge_refresh",
  summary: "Take in changed files now. A search does this too.",
  tier: "write",
  input: v.strictObject({
    name: v.optional(NameSchema),
    full: switchedOff,
    wait: switchedOff,
    force_unlock: switchedOff,
  }),
  cli: {
    positionals: ["name"],
    help: {
      name: "Only this one",
      full: "Read every file again, even one whose size and times are unchanged",
      wait: HELP.wait,
      force_unlock: "Fail if a build is running. A dead one leaves no lock to clear",
    },
    only: ["wait", "force_unlock"],
  },
  async run({ name, ...options }, context) {
    const { corpora, past } = basesNamed(context, [name]);
    const own = corpora.length > 0 ? await (await import("./refresh.ts")).refresh(context, corpora, options) : [];
    if (past.length > 0) await (await upkeep()).catchUp(context, past, options.full);
    const read = (await pastStatuses(context, past)).map((status) => ({ ...status, outcome: "done" }));
    return { knowledge_bases: [...own, ...read] };
  },
  render: eachBy(renderBuilt),
  fellShort: ({ knowledge_bases }) => knowledge_bases.some(isUnusable),
});

const rename = defineOperation({
  name: "knowledge_rename",
  summary: "Rename a knowledge base.",
  tier: "write",
  input: v.strictObject({ name: NameSchema, new_name: NameSchema }),
  cli: { positionals: ["name", "new_name"], help: { name: HELP.name, new_name: "Its new name" } },
  async run({ name, new_name }, context) {
    const corpus = named(context, name);
    await (await manage()).rename(context, corpus, new_name);
    return { name: new_name, old_name: name, declared: corpus.isDeclared };
  },
  render: ({ name, old_name, declared }) => `Renamed ${old_name} to ${name}${declared ? ` in ${PROJECT_CONFIG}` : ""}.`,
});

const remove = defineOperation({
  name: "knowledge_remove",
  summary: "Remove a knowledge base and its index, but not its files.",
  tier: "destroy",
  input: v.strictObject({ name: NameSchema, confirm: switchedOff }),
  cli: {
    positionals: ["name"],
    flags: { confirm: "yes" },
    help: { name: HELP.name, confirm: "Remove it, rather than show what would go" },
  },
  async run({ name, confirm }, context) {
    const [base] = basesNamed(context, [name]).past;
    if (base) {
      const files_indexed = await (await upkeep()).countIn(context.project, base);
      if (confirm) await (await upkeep()).switchOff(context.project, base);
      return { name, removed: confirm, declared: false, path: base.origin, files_indexed, unit: base.unit };
    }
    const corpus = named(context, name);
    const files_indexed = await (await manage()).filesIndexed(context, corpus);
    if (confirm) await (await manage()).remove(context, corpus);
    return { name, removed: confirm, declared: corpus.isDeclared, path: corpus.definition.path, files_indexed };
  },
  render({ name, removed, declared, path, files_indexed, unit }, context) {
    const what = `${name}${declared ? ` from ${PROJECT_CONFIG}` : ""}, with its index of ${counted(files_indexed, unit ?? "file")}`;
    const off = unit && `Nothing in ${path} is changed, or read again before \`rutter memory learn\`.`;
    if (removed) return `Removed ${what}. ${off ?? `The files in ${path} are untouched.`}`;
    return `This would remove ${what}. ${off ?? `The files in ${path} stay.`}\nNothing was removed. To go ahead, pass ${confirmation(context)}.`;
  },
  fellShort: ({ removed }) => !removed,
});

export const OPERATIONS: Operation[] = [search, structure, show, list, status, add, edit, refresh, rename, remove];
