import { realpathSync } from "node:fs";
import { statIfThere } from "../../../core/base/files.ts";
import type { Context } from "../../../core/operation/context.ts";
import { effectsOf, surroundingsOf } from "../../../core/operation/effects.ts";
import type { Outcome, ToolAction, ToolPlace } from "../../../core/operation/events.ts";
import { worktreeAt } from "../../../core/project/project.ts";
import type { Run } from "../../../core/shell/effects.ts";
import { absolute, isWithin, nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { Drifts } from "../anchors/drift.ts";
import { type Anchor, allAnchors, isAnchoredAt } from "../anchors/table.ts";
import { anchorKey } from "../push-log.ts";
import { renderBrief } from "../render.ts";
import { Shelf } from "../shelf.ts";
import { pushLimit } from "./push.ts";
import { NO_AUTHORITY, notYetShown, shownAt, wasShown } from "./shown.ts";

/** Any more come with the next touch. */
const SHOWN_AT_ONCE = 3;
const CONTENT_ROOM = 700;
const PATH_LIMIT = 500;
/** From the most particular. */
const KIND_ORDER: Anchor["kind"][] = ["command", "file", "glob", "folder"];

/** Options and their values may stand between its words, and a shell may run the script that it names. */
function runsCommand(run: Run, command: string): boolean {
  const [first = "", ...words] = command.split(/\s+/);
  const [program = "", ...args] =
    isAmong(run.program, "sh bash zsh") && first !== run.program ? run.args : [run.program, ...run.args];
  const given = args.flatMap((arg) => arg.split(/\s+/));
  let next = 0;
  for (const [at, arg] of given.entries()) {
    if (arg === words[next]) next++;
    else if (!arg.startsWith("-") && !given[at - 1]?.startsWith("-") && !arg.includes("=") && arg !== "run") break;
  }
  return nameOf(first) === nameOf(program) && next === words.length;
}

/** The memories that are anchored to what a call reads, writes or runs. */
export async function onTouch(action: ToolAction, place: ToolPlace, launched: Context): Promise<Outcome | undefined> {
  // An agent may have moved into a worktree, and its paths may lead through a link.
  const cwd = statIfThere(place.cwd) ? realpathSync(place.cwd) : place.cwd;
  const context = { ...launched, project: await worktreeAt(launched.project, cwd) };
  const { root } = context.project;
  const shelf = new Shelf(context);
  const drifts = new Drifts(shelf);
  const anchors = allAnchors(shelf.store).filter(({ holder, id }) => holder === shelf.holderOf(id));
  if (anchors.length === 0 || pushLimit(context) === 0) return undefined;

  const { runs, reads, writes, deletes } = effectsOf(action, surroundingsOf(place, context.project));
  const local = runs.filter(({ remote, program }) => !remote && !isAmong(program, "echo printf"));
  const named = local.flatMap((run) =>
    run.args
      .filter((arg) => /^[^-\s]\S{0,300}$/.test(arg))
      .map((arg) => absolute(arg.split("::")[0] as string, run.cwd)),
  );
  const paths = [
    ...new Set([
      ...[...reads, ...writes, ...deletes].filter(({ remote }) => !remote).map(({ path }) => path),
      ...named,
    ]),
  ]
    .map((path) => (isWithin(path, place.cwd) ? cwd + path.slice(place.cwd.length) : path))
    .flatMap((path) => (path.startsWith(`${root}/`) ? path.slice(root.length + 1) : []))
    .slice(0, PATH_LIMIT);

  const touched = anchors
    .filter(({ kind, paths: own }) =>
      own.some((one) =>
        kind === "command"
          ? runs.some((run) => runsCommand(run, one))
          : paths.some((path) => isAnchoredAt(kind, one, path)),
      ),
    )
    .sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
  const unseen = new Set(touched.map(({ id }) => id))
    .values()
    .flatMap((id) => [shelf.get(id) ?? []].flat())
    .filter((memory) => memory.state === "live" && !wasShown(context, memory, "shown-whole"));
  const parts = notYetShown(context, [...unseen.take(SHOWN_AT_ONCE)], "shown-whole").map((memory) => ({
    id: memory.id,
    text: renderBrief(drifts.mark(memory), CONTENT_ROOM),
    cause: { anchor: anchorKey(touched.find(({ id }) => id === memory.id)?.paths ?? []) },
  }));
  return shownAt(context, "anchor", `Notes from earlier work on what this call touches. ${NO_AUTHORITY}`, parts);
}
