// The inputs that no commit determines, as each run found them, and which of them runs write themselves. The ledger has
// only the name of a run's list, which says nothing of any file's content.

import { readFileSync, utimesSync } from "node:fs";
import { sha256 } from "../../../core/base/digest.ts";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import type { Scope } from "../../../core/base/globs.ts";
import { once } from "../../../core/base/once.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { ensureState } from "../../../core/project/state.ts";
import { isStrayLog } from "../../../core/worktree/leftovers.ts";
import { type LocalFile, TOO_MANY } from "../../../core/worktree/local-files.ts";
import type { Tree } from "../../../core/worktree/tree.ts";
import { worktreeId } from "../ledger/ledger.ts";
import { evidenceDir } from "../places.ts";

/** Past these, a file is known by its size and times alone, and so counts as changed whenever it is written. */
const HASHED_BYTES = 256 * 1024;
const HASHED_FILES = 200;
const OUTPUTS_KEPT = 20_000;
/** Files are stamped by a clock that may lag by this much. */
const TICK_MS = 10;

/** What a person may have edited while a check ran, so that no number of runs makes it an output for good. */
const SOURCE =
  /(?:^|\/)\.env[^/]*$|\.(?:env|[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|rb|php|exs?|java|kt|scala|cs|swift|dart|[ch](?:c|pp)?|sh|toml|ya?ml|ini)$/;

/** In place of the signature that a run left a file with: runs write it time and again, or it is in doubt who did. */
const [ALWAYS, IN_DOUBT] = ["always", "in doubt"];

type Entry = [signature: string, hash?: string];

interface List {
  salt: string;
  entries: Map<string, Entry>;
}

export interface LocalState {
  /** Of the list. Undefined where there are no such inputs. */
  name: string | undefined;
  /** Those that were changed while it ran, and not by the check itself, as far as can be told. */
  edited: string[];
  /** Folders that are too large to follow. */
  unseen: string[];
  keep(): void;
}

function hashOf({ file }: LocalFile, salt: string): string | undefined {
  if (!file || file.stats.size > HASHED_BYTES) return undefined;
  try {
    // The kernel's own files have no size, and may never end.
    return (
      sha256(salt + (file.stats.size > 0 ? readFileSync(file.real, "latin1") : "")).slice(0, 24) +
      (file.stats.mode & 0o100)
    );
  } catch {
    return undefined;
  }
}

const parsedAt = (path: string): unknown => Bun.JSONL.parseChunk(readOwn(path) ?? "").values[0];

export class LocalInputs {
  private readonly lists = new Map<string, List | undefined>();
  private readonly folder: string;
  private readonly outputsPath: string;

  constructor(private readonly tree: Tree) {
    const { project } = tree.worktree;
    this.folder = `${evidenceDir(project)}/inputs`;
    this.outputsPath = `${this.folder}/outputs-${worktreeId(project)}`;
  }

  /** For each file that a run has written, how it left it. */
  private readonly outputs = once(() => new Map(Object.entries<string>(Object(parsedAt(this.outputsPath)))));

  /** Those that no run has written. */
  given(scope: Scope): [string, LocalFile][] {
    return [...this.tree.localFiles(scope)].filter(([path, found]) => !this.isOutput(path, found));
  }

  /** Undefined once the list is gone. */
  changedSince(name: string | undefined, scope: Scope): string[] | undefined {
    const [list, now] = [this.listNamed(name), this.tree.localFiles(scope)];
    const counts = (path: string): boolean =>
      (list?.entries.has(path) || !isStrayLog(path)) && !this.isOutput(path, now.get(path));
    return list && differing(list, now).filter(counts).sort();
  }

  /**
   * At the end of a run. `last` names the list of its run before. What was written meanwhile is the run's output, unless
   * it is source that the command line itself changes (`isNamed`), or that earlier runs left alone.
   */
  afterRun(scope: Scope, startedAt: number, last: string | undefined, isNamed?: (path: string) => boolean): LocalState {
    const [now, earlier, outputs] = [this.tree.localFiles(scope), this.listNamed(last), this.outputs()];
    const removed = [...(earlier?.entries.keys() ?? [])].filter((path) => !now.has(path));
    const edited = removed.filter((path) => SOURCE.test(path) && isNamed?.(path));
    // What it writes outside its own inputs may be among another check's.
    const written = [...this.tree.localFiles({ ...scope, on: [] })].filter(
      ([path, found]) => isWrittenSince(startedAt, found) && !this.isOutput(path, found),
    );
    for (const [path, found] of written) {
      const [isSource, isKnown] = [SOURCE.test(path), outputs.delete(path)];
      const wasLeftAlone = !isKnown && earlier?.entries.has(path) && !isAsListed(earlier, path, found);
      const isEdited = isSource && (wasLeftAlone || isNamed?.(path));
      if (isEdited && now.has(path)) edited.push(path);
      outputs.set(path, isEdited ? IN_DOUBT : (isKnown && !isSource) || isStrayLog(path) ? ALWAYS : found.signature);
    }
    // An empty log may be about to get this run's own report, through `tee`.
    const inputs = [...now].filter(
      ([path, { file }]) => outputs.get(path) !== ALWAYS && !(isStrayLog(path) && file?.stats.size === 0),
    );
    // Source that it wrote anew must be listed as it is now, or its earlier content would pass for checked.
    const isAsBefore =
      earlier && differing(earlier, now).every((path) => !SOURCE.test(path) && this.isOutput(path, now.get(path)));
    const name = isAsBefore ? last : inputs.length > 0 ? crypto.randomUUID().slice(-12) : undefined;
    const { project } = this.tree.worktree;
    const keep = (): void => {
      if (name || written.length > 0) ensureState(project);
      if (written.length > 0) save(this.outputsPath, Object.fromEntries([...outputs].slice(-OUTPUTS_KEPT)));
      if (name && isAsBefore) utimesSync(`${this.folder}/${name}`, new Date(), new Date());
      else if (name) save(`${this.folder}/${name}`, storedForm(inputs, earlier));
    };
    return {
      name,
      edited,
      unseen: inputs.flatMap(([path, { signature }]) => (signature === TOO_MANY ? path : [])),
      keep: () => void bestEffort(project, "local inputs", keep),
    };
  }

  private isOutput(path: string, now: LocalFile | undefined): boolean {
    const left = this.outputs().get(path);
    return left === ALWAYS || (now ? left === now.signature : left !== undefined && !SOURCE.test(path));
  }

  private listNamed(name: string | undefined): List | undefined {
    if (name === undefined) return { salt: "", entries: new Map() };
    return this.lists.getOrInsertComputed(name, () => {
      const { salt, entries } = Object(/^\w+$/.test(name) && parsedAt(`${this.folder}/${name}`));
      return Array.isArray(entries) ? { salt, entries: new Map(entries) } : undefined;
    });
  }
}

const save = (path: string, value: object): void => writeAtomically(path, JSON.stringify(value), 0o600, false);

const isWrittenSince = (time: number, { file }: LocalFile): boolean =>
  file !== undefined && file.stats.ctimeMs >= time - TICK_MS && file.stats.ctimeMs < Date.now() + 1;

function isAsListed({ salt, entries }: List, path: string, now: LocalFile | undefined): boolean {
  const [signature, hash] = entries.get(path) ?? [];
  return signature === now?.signature || (hash !== undefined && now !== undefined && hash === hashOf(now, salt));
}

const differing = (list: List, now: Map<string, LocalFile>): string[] =>
  [...new Set([...list.entries.keys(), ...now.keys()])].filter((path) => !isAsListed(list, path, now.get(path)));

/** The files nearest to the root are hashed first. */
function storedForm(inputs: [string, LocalFile][], earlier: List | undefined): object {
  const salt = earlier?.salt || crypto.randomUUID();
  const depthOf = (path: string): number => path.split("/").length;
  let room = HASHED_FILES;
  const entries = inputs
    .map(([path, found]) => ({ path, found, depth: depthOf(path) }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ path, found }): [string, Entry] => {
      const known = earlier?.entries.get(path);
      if (known?.[0] === found.signature) return [path, known];
      const hash = room-- > 0 ? hashOf(found, salt) : undefined;
      return [path, hash ? [found.signature, hash] : [found.signature]];
    });
  return { salt, entries };
}
