import { usageFailure } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { worktreeOf } from "../../../core/operation/worktrees.ts";
import { forkPoint } from "../../../core/project/revisions.ts";
import { Tree } from "../../../core/worktree/tree.ts";
import { type AboutFile, aboutFile } from "./about-file.ts";
import { type AboutName, aboutName } from "./about-name.ts";
import { Codebase } from "./codebase.ts";
import { Graph } from "./graph.ts";
import { type Impact, impactOf } from "./impact.ts";
import { subjectOf } from "./subjects.ts";
import { type Way, wayBetween } from "./ways.ts";

export interface Question {
  of?: string;
  to?: string;
  at?: string;
  base?: string;
  limit: number;
}

type Body = AboutName | AboutFile | Way | ({ kind: "diff" } & Impact);

/** `unread` files may hold more: the budget ran out, or they cannot be parsed. */
export type Answer = Body & { unread: number };

async function bodyOf(graph: Graph, { of, to, at, base, limit }: Question, context: Context): Promise<Body> {
  if (of === undefined) {
    if (!context.project.commonDir) throw usageFailure("There is no diff outside git. Give a name or a path.");
    const tree = await Tree.of(worktreeOf(context), undefined, graph.code.files);
    const changes = tree.changedSince({ head: base ? forkPoint(tree.root, base) : tree.head, dirty: {} });
    return { kind: "diff", ...impactOf(graph, changes, limit) };
  }
  const subject = subjectOf(graph, context, of, at);
  if (to !== undefined) return wayBetween(graph, subject, subjectOf(graph, context, to));
  if (subject.targets.length === 0) return aboutFile(graph, subject.name, limit);
  graph.renewBudget();
  return aboutName(graph, subject.targets, subject.isByName, limit);
}

export async function answer(question: Question, context: Context): Promise<Answer> {
  const { of, to, at, base } = question;
  if (of === undefined && (to ?? at) !== undefined) throw usageFailure("Give the name or the path to start from.");
  if (of !== undefined && base !== undefined) throw usageFailure("A base is for the diff, so give no name with it.");
  const graph = new Graph(await Codebase.of(context));
  const body = await bodyOf(graph, question, context);
  const unread = [...graph.unread].filter((path) => !graph.code.isParsed(path));
  return { ...body, unread: unread.length + graph.code.unparsed.size };
}
