import { resolve } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { describeIssues } from "../../core/base/issues.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { ensureState } from "../../core/project/state.ts";
import { openTallies } from "../../core/store/tallies.ts";
import { allCorpora, type Corpus, isTaken, refuseTaken, replacePrivate } from "./corpora.ts";
import { type Definition, DefinitionSchema, NameSchema } from "./definition.ts";
import { withIndex } from "./knowledge-index.ts";
import { type Refreshed, refresh } from "./refresh.ts";
import { definedPath } from "./root.ts";
import { TALLY_KIND } from "./status.ts";
import { dropUnusedVectors } from "./vectors.ts";
import { dropViews, View, viewKey } from "./view.ts";

async function replace(context: Context, old: Corpus, next: Corpus | undefined): Promise<void> {
  if (!old.isDeclared) return replacePrivate(context, old, next);
  if (next && next.name !== old.name) refuseTaken(context, next.name);
  (await import("./declared.ts")).replaceDeclared(context, old, next);
}

const build = async (context: Context, corpus: Corpus, wait: boolean): Promise<Refreshed> =>
  (await refresh(context, [corpus], { wait }))[0] as Refreshed;

export function add(context: Context, name: string, given: Definition, wait: boolean): Promise<Refreshed> {
  const corpus = { name, isDeclared: false, definition: { ...given, path: definedPath(context, given.path) } };
  ensureState(context.project);
  replacePrivate(context, undefined, corpus);
  return build(context, corpus, wait);
}

/** Its folder may be missing, which its state then says. The first search or session builds it. */
export function adopt(context: Context, givenName: unknown, given: unknown): boolean {
  const parsed = v.safeParse(v.object({ name: NameSchema, definition: DefinitionSchema }), {
    name: givenName,
    definition: given,
  });
  if (!parsed.success) throw new Failure("bad_import", `${describeIssues(parsed.issues)}.`);
  const { name, definition } = parsed.output;
  if (isTaken(context, name)) return false;
  const path = statIfThere(resolve(context.project.root, definition.path))
    ? definedPath({ ...context, surface: "mcp" }, definition.path)
    : definition.path;
  replacePrivate(context, undefined, { name, isDeclared: false, definition: { ...definition, path } });
  return true;
}

export async function edit(
  context: Context,
  old: Corpus,
  change: Partial<Definition>,
  wait: boolean,
): Promise<Refreshed> {
  const path = change.path === undefined ? old.definition.path : definedPath(context, change.path);
  const next = { ...old, definition: { ...old.definition, ...change, path } };
  await replace(context, old, next);
  const stored = allCorpora(context).find(({ name }) => name === old.name);
  if (!stored || !Bun.deepEquals(stored.definition, next.definition)) {
    throw new Failure(
      "needs_trust",
      `"${old.name}" now lies outside the project, and waits for a person's \`rutter trust\`.`,
    );
  }
  return build(context, stored, wait);
}

export async function rename(context: Context, old: Corpus, name: string): Promise<void> {
  await replace(context, old, { ...old, name });
  bestEffort(context.project, "knowledge counts", () =>
    context.resources.use(openTallies).rename(TALLY_KIND, old.name, name),
  );
}

export function filesIndexed(context: Context, { definition }: Corpus): Promise<number> {
  return withIndex(context, async (index) => new View(index, context.project.root, definition).totals().files);
}

/** Safe during a build, which stops when it finds its view gone. */
export async function remove(context: Context, old: Corpus): Promise<void> {
  await replace(context, old, undefined);
  bestEffort(context.project, "knowledge counts", () =>
    context.resources.use(openTallies).forget(TALLY_KIND, old.name),
  );
  const kept = allCorpora(context).map(({ definition }) => viewKey(definition));
  await withIndex(context, async (index) => {
    // Another worktree's config may still declare it.
    const isOld = (key: string): boolean => !old.isDeclared && key === viewKey(old.definition);
    dropViews(index, (worktree, key) => (worktree === context.project.root || isOld(key)) && !kept.includes(key));
    dropUnusedVectors(index, 0);
  });
}
