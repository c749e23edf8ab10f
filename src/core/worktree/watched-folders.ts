// Watches the folders of a worktree that git does not ignore, and turns their events into the files to look at again.

import type { Dirent } from "node:fs";
import { readdirSync } from "node:fs";
import { Failure } from "../base/failure.ts";
import { pauseAt } from "../base/pause.ts";
import { fieldsOf } from "../project/git.ts";
import { kindOf } from "../shell/disk.ts";
import { isWithin, nameOf } from "../shell/paths.ts";
import type { Git } from "./listing.ts";
import { type Files, folderOf, type Index, type Unlisted } from "./listing.ts";
import { isMisnamed } from "./texts.ts";
import { FOLDER_LIMIT, GIT_SETTINGS, type Watcher } from "./watcher.ts";

const IGNORED_KEPT = 20_000;

export class WatchedFolders {
  private readonly folders = new Set<string>();
  /** Other repositories, which are watched only for ceasing to be one. */
  private readonly nested = new Set<string>();
  private readonly ignored = new Set<string>();
  /** What the last call of `changes` met and passed over. */
  readonly unlisted = new Map<string, Unlisted>();

  constructor(
    private readonly root: string,
    private readonly watcher: Watcher,
    private readonly run: Git,
  ) {}

  /** Begins to watch whatever is not watched yet, as the folder of a file that was added by force. */
  async cover(index: Index): Promise<void> {
    const wanted = [...index.folders()].filter((folder) => !this.folders.has(folder) || this.nested.has(folder));
    const tops = wanted.filter((folder) => folder === "" || this.folders.has(folderOf(folder)));
    await this.discover(
      tops.filter((folder) => kindOf(this.whole(folder)) === "folder"),
      [],
      index,
      false,
    );
  }

  /** The files that may have changed since the last call. After `lost`, this watch is of no more use. */
  async changes(files: Files, patienceMs: number): Promise<string[] | "lost" | "late"> {
    this.unlisted.clear();
    const events = await this.watcher.changes(patienceMs);
    if (typeof events === "string") return events;
    const all = [...events].map((path) => path.slice(this.root.length + 1));
    const isSeen = (path: string): boolean => !this.nested.has(folderOf(path)) || nameOf(path) === ".git";
    const paths = all.filter(isSeen);
    if (paths.some((path) => GIT_SETTINGS.test(path) || isMisnamed(path))) return "lost";
    // What a folder holds moves with it, and sends no event of its own.
    const moved = paths.filter((path) => this.folders.has(path));
    const isMoved = (path: string): boolean => moved.some((folder) => isWithin(path, folder));
    if (moved.length > 100) return "lost";
    const held = moved.length > 0 ? [...files.paths().filter(isMoved)] : [];
    for (const known of moved.length > 0 ? [this.folders, this.nested] : [])
      for (const folder of known) if (isMoved(folder)) known.delete(folder);
    // Only a real folder leads to a file of the worktree, and `discover` finds all that one holds.
    const direct = paths.filter((path) => this.folders.has(folderOf(path)));
    const { folder: folders = [], ...rest } = Object.groupBy(direct, (path) => kindOf(this.whole(path)) ?? "gone");
    const isKnown = (path: string): boolean => files.stateAt(path) !== undefined || files.indexedAt(path) !== null;
    const fresh = [...(rest.file ?? []), ...(rest.other ?? [])].filter((path) => !isKnown(path));
    const found = await this.discover(folders, fresh, files.listing.index, true);
    return [...new Set([...direct.filter(isKnown), ...held, ...found])];
  }

  /** Whether a file there is one of this worktree's, and not behind a link or in another repository. */
  reaches(path: string): boolean {
    return this.folders.has(folderOf(path)) && !this.nested.has(folderOf(path));
  }

  close(): void {
    this.watcher.close();
  }

  private whole(path: string): string {
    return path ? `${this.root}/${path}` : this.root;
  }

  /** Watches these folders and those in them, a level at a time. Returns the files that git does not ignore. */
  private async discover(folders: string[], files: string[], index: Index, wantsFiles: boolean): Promise<string[]> {
    const found: string[] = [];
    while (folders.length + files.length > 0) {
      const untracked = [
        ...folders.filter((path) => !index.folders().has(path)).map((path) => `${path}/`),
        ...files.filter((path) => !index.versions().has(path)),
      ];
      const ignored = await this.ignoredAmong(untracked);
      for (const path of ignored) this.unlisted.set(path, "ignored");
      for (const path of files) if (!ignored.has(path)) found.push(path);
      const level = folders.filter((path) => !ignored.has(`${path}/`));
      [folders, files] = [[], []];
      for (const [at, folder] of level.entries()) {
        for (const entry of this.enter(folder, index)) {
          const path = folder ? `${folder}/${entry.name}` : entry.name;
          if (entry.isDirectory()) folders.push(path);
          else if (wantsFiles) files.push(path);
        }
        await pauseAt(10 * at + 9);
      }
    }
    return found;
  }

  private enter(folder: string, index: Index): Dirent[] {
    if (this.folders.add(folder).size > FOLDER_LIMIT) throw new Failure("no_watch", "There are too many folders.");
    this.watcher.add(this.whole(folder));
    const isNested =
      index.submodules().has(folder) || (!index.folders().has(folder) && kindOf(`${this.whole(folder)}/.git`));
    this.nested[isNested ? "add" : "delete"](folder);
    if (isNested && !index.submodules().has(folder)) this.unlisted.set(`${folder}/`, "nested");
    return isNested
      ? []
      : readdirSync(this.whole(folder), { withFileTypes: true }).filter(({ name }) => name !== ".git");
  }

  /** A folder's path ends in a slash. A build writes the same ignored files each time, so the answers are kept. */
  private async ignoredAmong(paths: string[]): Promise<Set<string>> {
    if (this.ignored.size > IGNORED_KEPT) this.ignored.clear();
    const unknown = paths.filter((path) => !this.ignored.has(path));
    // With the slash, `folder/*` would match the folder itself.
    const asked = new Map(unknown.map((path) => [`./${path.replace(/\/$/, "")}`, path]));
    if (asked.size > 0) {
      const answer = await this.run(["check-ignore", "-z", "--no-index", "--stdin"], [...asked.keys()].join("\0"));
      for (const path of fieldsOf(answer)) this.ignored.add(asked.get(path) as string);
    }
    return new Set(paths.filter((path) => this.ignored.has(path)));
  }
}
