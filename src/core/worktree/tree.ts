// The content of a worktree, file by file, whatever is staged or committed. Git's index gives the id of every file
// that matches it, so only the others are read.
import { fstatSync, readlinkSync } from "node:fs";
import { sha256 } from "../base/digest.ts";
import { settledSignature, signatureOf } from "../base/files.ts";
import { covers, type Scope } from "../base/globs.ts";
import { blobId } from "../project/blob.ts";
import { fieldsOf, git, gitLater, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { emptyTree } from "../project/revisions.ts";
import { ensureState } from "../project/state.ts";
import { kindOf, statOf } from "../shell/disk.ts";
import { Blobs } from "./blobs.ts";
import type { Change } from "./change.ts";
import { leftoversIn } from "./leftovers.ts";
import { type Listing, listingOf } from "./listing.ts";
import { isMisnamed, textAt } from "./texts.ts";

/** A file's mode and blob id, or null for no file. */
type Version = string | null;

/** A state of the files, small enough to store. */
export interface Snapshot {
  head: string | null;
  /** Those that differ from that commit. */
  dirty: Record<string, Version>;
}

/** A larger file is known by its size and time, rather than read at every look. */
const HASHED_LIMIT = 16 * 1024 * 1024;

const versionOf = (mode = "000000", id = ""): Version => (mode === "000000" ? null : `${mode} ${id}`);

/** Outside git, an empty repository in the state lets git list the files and mind .gitignore. */
function gitArgsFor(project: Project): string[] {
  if (project.commonDir) return [];
  const folder = `${project.stateDir}/loose.git`;
  ensureState(project);
  if (!kindOf(`${folder}/HEAD`)) git(project.root, ["init", "--quiet", "--bare", "--template=", folder]);
  return [`--git-dir=${folder}`, `--work-tree=${project.root}`];
}

/** As git reads a name on a line. */
const quoted = (path: string): string =>
  `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`;

/** Where this process prints, which may be a file in the worktree. */
const isOwnOutput = (inode: number, device: number): boolean =>
  [1, 2].map((fd) => fstatSync(fd)).some(({ ino, dev }) => ino === inode && dev === device);

export class Tree {
  readonly files = new Map<string, string>();
  head: string | null = null;
  /** For the files that may differ from the last commit, what it has. */
  private readonly committed = new Map<string, Version>();
  private readonly digests = new Map<string, string>();
  private sorted: string[] | undefined;

  /** For each file that was read, its signature: undefined if it was gone, and false if it has none to go by. */
  private readonly stamps = new Map<string, string | undefined | false>();

  private constructor(
    readonly root: string,
    private readonly listing: Listing,
  ) {}

  /** `isOutput` names more untracked files to leave out. The `earlier` tree is returned if nothing has changed since. */
  static async of(project: Project, isOutput: (path: string) => boolean = () => false, earlier?: Tree): Promise<Tree> {
    const args = gitArgsFor(project);
    const tree = new Tree(project.root, listingOf(project, args, earlier?.listing));
    const { index, status } = tree.listing;
    if (earlier?.listing.index === index && (await status) === (await earlier.listing.status) && earlier.stampsHold())
      return earlier;
    const [doubted, entries] = await Promise.all([index.then((text) => tree.takeIndex(text)), status]);
    await tree.read([...doubted, ...tree.takeStatus(entries, isOutput)], args);
    return tree;
  }

  get snapshot(): Snapshot {
    const dirty = [...this.committed].flatMap(([path, version]) =>
      this.at(path) === version ? [] : [[path, this.at(path)]],
    );
    return { head: this.head, dirty: Object.fromEntries(dirty) };
  }

  digest(scope: Scope): string {
    return this.digests.getOrInsertComputed(JSON.stringify(scope), () => {
      this.sorted ??= [...this.files.keys()].sort();
      const isWhole = scope.on.length + scope.ignore.length === 0;
      const lines = (isWhole ? this.sorted : this.sorted.filter(matcherOf(scope))).map(
        (path) => `${this.files.get(path)} ${path}`,
      );
      return sha256(lines.join("\0")).slice(0, 32);
    });
  }

  isEmpty(scope: Scope): boolean {
    return !this.files.keys().some(matcherOf(scope));
  }

  /** Throws if git no longer has the snapshot's commit. The text from before is known only where git has that too. */
  changedSince({ head, dirty }: Snapshot): Change[] {
    const then = new Map(this.committed);
    if (head !== this.head) {
      const [from, to] = [head, this.head].map((commit) => commit ?? emptyTree(this.root)) as [string, string];
      const fields = fieldsOf(
        git(this.root, ["diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", from, to], SLOW).stdout,
      );
      for (let at = 0; at < fields.length; at += 2) {
        const [mode, , id] = (fields[at] as string).slice(1).split(" ");
        then.set(fields[at + 1] as string, versionOf(mode, id));
      }
    }
    for (const [path, version] of Object.entries(dirty)) then.set(path, version);
    const blobs = new Blobs(this.root);
    return [...then]
      .filter(([path, version]) => version !== this.at(path))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, version]): Change => {
        const [mode = "", id = ""] = Object.hasOwn(dirty, path) ? [] : (version?.split(" ") ?? []);
        return {
          path,
          existed: version !== null,
          exists: this.files.has(path),
          before: blobs.textOf(mode, id, path),
          after: () => textAt(`${this.root}/${path}`),
        };
      });
  }

  private at(path: string): Version {
    return this.files.get(path) ?? null;
  }

  private stampsHold(): boolean {
    return this.stamps.entries().every(([path, stamp]) => {
      const stats = statOf(`${this.root}/${path}`);
      return stamp === (stats && signatureOf(stats));
    });
  }

  /** Returns the files that git has been told not to look at. */
  private takeIndex(listing: string): string[] {
    const doubted: string[] = [];
    for (const entry of fieldsOf(listing)) {
      const tab = entry.indexOf("\t");
      const path = entry.slice(tab + 1);
      this.files.set(path, entry.slice(2, tab - 2));
      // Status says nothing of a submodule or a sparse file that comes or goes.
      if (entry[0] !== "H" || entry.startsWith("160000", 2)) this.stamps.set(path, false);
      if (entry.startsWith("160000", 2) && !kindOf(`${this.root}/${path}/.git`))
        this.files.set(path, `${this.at(path)} absent`);
      // A sparse checkout leaves files out, which is no deletion.
      if (entry[0] === "H" || entry[0] === "M" || (entry[0]?.toUpperCase() === "S" && !kindOf(`${this.root}/${path}`)))
        continue;
      this.committed.set(path, this.at(path));
      doubted.push(path);
    }
    return doubted;
  }

  /** Returns the files that differ from the index. */
  private takeStatus(status: string, isOutput: (path: string) => boolean): string[] {
    const differing: string[] = [];
    const isLeftover = leftoversIn(this.root);
    for (const parts of fieldsOf(status).map((entry) => entry.split(" "))) {
      const [kind, state = ""] = parts;
      if (kind === "#" && state === "branch.oid" && parts[2] !== "(initial)") this.head = parts[2] as string;
      if (kind === "#") continue;
      const path = parts.slice(kind === "?" ? 1 : kind === "u" ? 10 : 8).join(" ");
      if (kind === "?") {
        const stats = statOf(`${this.root}/${path}`);
        // A folder is another repository, or another worktree of this one.
        if (path.endsWith("/") || isLeftover(path) || isOutput(path) || (stats && isOwnOutput(stats.ino, stats.dev)))
          continue;
      }
      if (kind !== "?" || !this.committed.has(path))
        this.committed.set(
          path,
          kind === "?" ? null : kind === "u" ? versionOf(parts[4], parts[8]) : versionOf(parts[3], parts[6]),
        );
      if (kind !== "1" || state[1] !== ".") differing.push(path);
    }
    return differing;
  }

  private async read(paths: string[], args: string[]): Promise<void> {
    const toHash: [path: string, mode: string][] = [];
    for (const path of new Set(paths)) {
      const whole = `${this.root}/${path}`;
      const stats = statOf(whole);
      this.stamps.set(path, stats ? stats.isFile() && settledSignature(stats) : isMisnamed(path) ? false : undefined);
      // With no way to read it, it never matches an earlier state.
      if (!stats && isMisnamed(path)) this.files.set(path, `000001 ${crypto.randomUUID()}`);
      else if (stats?.isDirectory() && kindOf(`${whole}/.git`)) this.files.set(path, await submoduleAt(whole));
      else if (stats?.isSymbolicLink())
        this.files.set(
          path,
          `120000 ${blobId(readlinkSync(whole, "buffer"), this.head?.length === 64 ? "sha256" : "sha1")}`,
        );
      else if (!stats?.isFile()) this.files.delete(path);
      else if (stats.size > HASHED_LIMIT) this.files.set(path, `000001 ${stats.size}:${stats.ctimeMs}`);
      else toHash.push([path, stats.mode & 0o100 ? "100755" : "100644"]);
    }
    if (toHash.length === 0) return;
    // Through git, so that line ends and filters give the id that a commit would.
    const input = toHash.map(([path]) => quoted(path)).join("");
    const ids = (await gitLater(this.root, [...args, "hash-object", "--stdin-paths"], { ...SLOW, input })).split("\n");
    for (const [at, [path, mode]] of toHash.entries()) this.files.set(path, `${mode} ${ids[at]}`);
  }
}

async function submoduleAt(root: string): Promise<string> {
  const tree = await Tree.of({ root, mainRoot: root, gitDir: root, commonDir: root, stateDir: root });
  return `160000 ${Object.keys(tree.snapshot.dirty).length > 0 ? tree.digest({ on: [], ignore: [] }) : tree.head}`;
}

/** Most scopes are folders, which a hundred thousand paths are quicker to compare with than with globs. */
function matcherOf(scope: Scope): (path: string) => boolean {
  const isPlain = [...scope.on, ...scope.ignore].every((glob) => !/[*?[{\\!]/.test(glob.replace(/\/\*\*$/, "")));
  if (!isPlain) return (path) => covers(scope, path);
  const isAmong = (globs: string[]) => {
    const [exact, folders] = [
      new Set(globs),
      globs.filter((glob) => glob.endsWith("/**")).map((glob) => glob.slice(0, -2)),
    ];
    return (path: string): boolean => exact.has(path) || folders.some((folder) => path.startsWith(folder));
  };
  const [isOn, isIgnored] = [isAmong(scope.on), isAmong(scope.ignore)];
  return (path) => (scope.on.length === 0 || isOn(path)) && !isIgnored(path);
}
