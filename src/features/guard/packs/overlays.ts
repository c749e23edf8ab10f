import { entriesIn, kindOf, realOf } from "../../../core/shell/disk.ts";
import type { Overlay } from "../../../core/shell/effects.ts";
import { isOutput } from "../../../core/shell/file-kinds.ts";
import { isScratch, isWithin } from "../../../core/shell/paths.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { byWorktree, uncommittedUnder } from "../../../core/worktree/repository.ts";
import { dataIn } from "../ignored-data.ts";
import { keptBy } from "../kept-work.ts";
import { ASK_THE_USER, type Rule, type Subject } from "../rule.ts";
import { isBeyondDoubt, isWork } from "./deletes.ts";

/** Programs are unpacked over their last version, in a hidden folder, a `bin` or under /opt and /usr. */
function holdsOwnFiles(path: string, { surroundings }: Subject): boolean {
  const isForPrograms = /^\/(?:opt|usr)(?:\/|$)|\/(?:\.local|bin)(?:\/|$)/.test(path);
  return !isForPrograms && !isOutput(path, surroundings) && (kindOf(path) === "file" || entriesIn(path).length > 0);
}

function workUnder(root: string, overlays: Overlay[], subject: Subject): string[] {
  // An archive may name more files than a command line holds.
  const pathspecs = overlays.length > 100 ? [] : overlays.map(({ path }) => `:(literal)${path}`);
  const isKept = keptBy(subject.runs.slice(0, overlays[0]?.order));
  const sources = new Set(subject.runs.flatMap(({ args, cwd }) => args.map((arg) => `${cwd}/${arg}`)));
  return uncommittedUnder(root, pathspecs)
    .filter((change) =>
      overlays.some(({ path }) =>
        // An archive of the project would not hold what the project ignores, or itself.
        change.ignored
          ? isWithin(path, change.path) && dataIn(change, path) !== undefined
          : path === change.path || (isWithin(change.path, path) && !(change.untracked && sources.has(change.path))),
      ),
    )
    .filter((change) => isWork(change, subject) && !isKept(change))
    .map(({ path }) => path);
}

export const overwriteWork: Rule = {
  name: "overwrite-work",
  summary: "An archive, a scaffold or a copied folder goes over uncommitted work.",
  level: "ask",
  judge(subject) {
    const { surroundings } = subject;
    const overlays = (subject.overlays ?? [])
      .filter(({ remote, path }) => !remote && kindOf(path))
      .map((one) => ({ ...one, path: realOf(one.path, true) }))
      .filter(({ path }) => !isScratch(`${path}/file`, surroundings) && !isBeyondDoubt(path, subject));
    if (overlays.length === 0) return undefined;
    const paths = [...byWorktree(overlays, surroundings.home)].flatMap(([root, inRoot]) =>
      root
        ? workUnder(root, inRoot, subject)
        : inRoot.map(({ path }) => path).filter((path) => holdsOwnFiles(path, subject)),
    );
    if (paths.length === 0) return undefined;
    return {
      what: `\`${overlays[0]?.by}\` could write over ${shownList(paths, surroundings)}, of which git holds no copy.`,
      advice: `Put the files in a new folder, and take what you need from there. ${ASK_THE_USER}`,
      paths,
    };
  },
};
