import type { Facts } from "../../../core/call/facts.ts";
import type { Decision } from "../../../core/decision/decision.ts";
import type { Run } from "../../../core/shell/effects.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { anchorLookup, isAnchoredAt } from "../anchors/lookup.ts";
import type { Anchor } from "../anchors/table.ts";

const RENAME_BUDGET_MS = 300;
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
export async function onTouch(facts: Facts): Promise<Decision | undefined> {
  const context = facts.atWork();
  const lookup = anchorLookup(context);
  if (!lookup) return undefined;
  const touched = new Set([
    ...facts
      .effects()
      .runs.flatMap((run) =>
        [run.program, ...run.args.slice(0, 1)]
          .flatMap((program) => lookup.running(program))
          .filter(({ kind, paths }) => kind === "command" && paths.some((one) => runsCommand(run, one))),
      ),
    ...facts
      .touched()
      .flatMap(({ path }) =>
        lookup
          .near(path)
          .filter(({ kind, paths }) => kind !== "command" && paths.some((one) => isAnchoredAt(kind, one, path))),
      ),
  ]);
  if (touched.size === 0) return undefined;
  const anchors = [...touched].sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
  return (await import("./anchored.ts")).showAnchored(anchors, context);
}

/** Follows an anchored file to its new name, and takes in the team's files, so that the next touch finds them. */
export async function afterChanges(facts: Facts): Promise<Decision | undefined> {
  const [call] = await facts.endedCalls();
  if (!call) return undefined;
  const [changes, lookup] = [await call.changes(), anchorLookup(call.context)];
  const matters = ({ path, exists }: FileChange): boolean =>
    path.startsWith(".rutter/memories/") ||
    (!exists && Boolean(lookup?.near(path).some(({ kind }) => kind === "file")));
  if (!changes.some(matters)) return undefined;
  return {
    async record() {
      const [{ MemoryView }, { Drifts }] = await Promise.all([import("../view.ts"), import("../anchors/drift.ts")]);
      new Drifts(new MemoryView(call.context)).followRenames(RENAME_BUDGET_MS);
    },
  };
}
