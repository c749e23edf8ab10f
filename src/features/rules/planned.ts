// The changes that a call would make, as far as they can be told before it runs.

import { globSync } from "node:fs";
import { once } from "../../core/base/once.ts";
import { ownPath } from "../../core/call/effects.ts";
import type { Replacement, ToolAction } from "../../core/call/event.ts";
import { fieldsOf } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { type Delete, type Effects, UNKNOWN, type Write } from "../../core/shell/effects.ts";
import { hasWildcard } from "../../core/shell/paths.ts";
import { searchesForFiles } from "../../core/shell/programs/index.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { look, pathspecsOf } from "../../core/worktree/repository.ts";
import { evenText, textAt } from "../../core/worktree/texts.ts";

/** A file tool finds its text whichever way the quotes are curled. */
const straightened = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

function replaced(text: string, { from, to, everywhere }: Replacement): string | undefined {
  if (from === undefined) return undefined;
  const [old, fresh] = [evenText(from), evenText(to)];
  if (old === "") return text + fresh;
  const at = text.includes(old) ? text.indexOf(old) : straightened(text).indexOf(straightened(old));
  if (at < 0) return undefined;
  const found = text.slice(at, at + old.length);
  return everywhere ? text.replaceAll(found, () => fresh) : text.slice(0, at) + fresh + text.slice(at + old.length);
}

function changeAt(path: string, { root }: Project): FileChange {
  const existed = kindOf(`${root}/${path}`) !== undefined;
  return {
    path,
    existed,
    exists: true,
    known: "path",
    before: once(() => textAt(`${root}/${path}`)),
    after: () => undefined,
  };
}

function byFileTool(change: FileChange, edit: string | Replacement[] | undefined): FileChange {
  if (edit === undefined) return change;
  if (typeof edit === "string") return { ...change, known: undefined, after: once(() => evenText(edit)) };
  const result = once(() =>
    edit.reduce<string | undefined>(
      (text, one) => (text === undefined ? text : replaced(text, one)),
      change.before() ?? "",
    ),
  );
  const added = (): string => evenText([change.before() ?? "", ...edit.map(({ to }) => to)].join("\n"));
  try {
    return { ...change, known: result() === undefined ? "roughly" : undefined, after: once(() => result() ?? added()) };
  } catch {
    // Too large to read, which each rule that needs the text will report.
    return { ...change, known: undefined, after: result };
  }
}

/** Typed text is what the file will hold only if nothing else in the command could alter it. */
function byShell(change: FileChange, writes: Write[], { runs }: Effects): FileChange {
  const typed = writes.length === 1 ? writes[0]?.typed : undefined;
  if (
    !typed ||
    typed.text.includes(UNKNOWN) ||
    !runs.every(({ program }) => isAmong(program, "echo printf cat tee cd mkdir"))
  )
    return change;
  return {
    ...change,
    known: undefined,
    after: once(() => (typed.append ? (change.before() ?? "") : "") + evenText(typed.text)),
  };
}

/** What find would match rests on tests that are not followed, so that is left until afterwards. */
function filesTakenBy({ path, recursive, by }: Delete, project: Project, isFound: boolean): string[] {
  const own = ownPath(path, project, false);
  if (own === undefined || path.includes(UNKNOWN)) return [];
  const kind = kindOf(path);
  if (kind && kind !== "folder") return [own];
  if (isFound || by === "find" || (kind ? !recursive : !hasWildcard(path))) return [];
  if (!project.commonDir) return kind ? globSync("**", { cwd: path }).map((file) => `${own}/${file}`) : [];
  const specs = pathspecsOf(project.root, `${project.root}/${own}`, recursive);
  try {
    const files = fieldsOf(
      look(project.root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...specs]),
    );
    // A folder that git ignores stands for what is in it.
    return kind && files.length === 0 ? [`${own}/`] : files.filter((file) => kindOf(`${project.root}/${file}`));
  } catch {
    return [];
  }
}

export function plannedChanges(action: ToolAction | undefined, effects: Effects, project: Project): FileChange[] {
  const isExact = ({ path, remote }: Write): boolean =>
    !remote && (action?.kind === "write" || !hasWildcard(path)) && kindOf(path) !== "folder";
  const copiesFolder = effects.reads.some(({ path }) => kindOf(path) === "folder");
  const writes = Map.groupBy(
    effects.writes.filter((write) => isExact(write) && !(write.how === "copy" && copiesFolder)),
    ({ path }) => ownPath(path, project, true),
  );
  const changes: FileChange[] = [];
  for (const [path, own] of writes) {
    if (path === undefined) continue;
    const change = changeAt(path, project);
    changes.push(action?.kind === "write" ? byFileTool(change, action.change) : byShell(change, own, effects));
  }
  const isFound = searchesForFiles(effects.runs);
  const deleted = effects.deletes
    .filter(({ remote, replacedBy }) => !remote && !replacedBy)
    .flatMap((one) => filesTakenBy(one, project, isFound));
  for (const path of new Set(deleted))
    if (!writes.has(path)) changes.push({ ...changeAt(path, project), exists: false, known: undefined });
  return changes;
}
