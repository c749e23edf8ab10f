// A worktree's source files as they are now. Each is parsed when a question first needs it.
import { closeSync, constants, existsSync, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "../../../core/base/once.ts";
import { realPath } from "../../../core/base/real-path.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import type { Context } from "../../../core/operation/context.ts";
import { worktreeOf } from "../../../core/operation/worktrees.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { Definition } from "../../../core/syntax/model.ts";
import { type Syntax, syntaxOf } from "../../../core/syntax/parse.ts";
import { type Files, folderOf } from "../../../core/worktree/listing.ts";
import { textOf } from "../../../core/worktree/texts.ts";
import { type Filter, filterOf, hashesIn, loadFilters, mayHold, saveFilters } from "./word-filters.ts";

const SIZE_LIMIT = 4 * 1024 * 1024;
/** Fewer new filters than this are quicker to make again than to store. */
const WORTH_SAVING = 50;
/** A file that was written this shortly before the look may not be the version that the look saw. */
const SETTLING_MS = 2000;

export interface Source extends Syntax {
  path: string;
  text: string;
}

export interface Target {
  file: Source;
  definition: Definition;
}

/** Works something out once for each file. */
export function perFile<Result>(work: (file: Source) => Result): (file: Source) => Result {
  const known = new WeakMap<Source, Result>();
  return (file) => known.getOrInsertComputed(file, work);
}

const isInstalled = (path: string): boolean => /(?:^|\/)(?:node_modules|\.?venv|site-packages)\//.test(path);

function readFile(path: string): { bytes: Buffer; changedAt: number } | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > SIZE_LIMIT) return undefined;
    return { bytes: readFileSync(descriptor), changedAt: stats.ctimeMs };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export class Codebase {
  /** Every path that git tracks or would offer to. */
  readonly paths: Set<string>;
  /** Source files that hold a word that was sought, and are too large, minified or broken. */
  readonly unparsed = new Set<string>();
  /** The characters parsed so far, which is what an answer costs. */
  spent = 0;
  private readonly sourcePaths: string[];
  private readonly texts = new Map<string, string | undefined>();
  private readonly sources = new Map<string, Source | undefined>();
  private readonly linked = new Map<string, boolean>();
  private readonly byWord = new Map<string, string[]>();

  private constructor(
    private readonly context: Context,
    readonly files: Files,
    private readonly lookedAt: number,
  ) {
    this.paths = new Set(files.paths().filter((path) => !isInstalled(path)));
    this.sourcePaths = [...this.paths].filter(parserFor);
  }

  static async of(context: Context, files?: Files): Promise<Codebase> {
    const lookedAt = Date.now();
    return new Codebase(context, files ?? (await worktreeOf(context).current()), lookedAt);
  }

  private readonly byFolder = once(() => Map.groupBy(this.sourcePaths, folderOf));
  private readonly byName = once(() => Map.groupBy(this.paths, nameOf));

  private readonly folderNames = once(() => new Set([...this.byFolder().keys()].flatMap((one) => one.split("/"))));

  hasFolder(name: string): boolean {
    return this.folderNames().has(name);
  }

  inFolder(folder: string): string[] {
    return this.byFolder().get(folder) ?? [];
  }

  /** The paths that end in these folders and this name. */
  endingIn(tail: string): string[] {
    return (this.byName().get(nameOf(tail)) ?? []).filter((path) => path === tail || path.endsWith(`/${tail}`));
  }

  isSecret(path: string): boolean {
    return secretKind(`${this.context.project.root}/${path}`.replace(/[*?[]/g, "_"), homeDir(), false) !== undefined;
  }

  /** Git still lists the files of a folder that a link has replaced. */
  private isLinked(folder: string): boolean {
    return this.linked.getOrInsertComputed(folder, () => {
      const whole = join(this.context.project.root, folder);
      return !existsSync(whole) || realPath(whole) !== whole;
    });
  }

  /** Undefined for a secret file, and for one that is reached through a link. */
  text(path: string): string | undefined {
    return this.texts.getOrInsertComputed(path, () => {
      if (this.isSecret(path) || this.isLinked(folderOf(path))) return undefined;
      const file = readFile(`${this.context.project.root}/${path}`);
      return file && textOf(file.bytes);
    });
  }

  source(path: string): Source | undefined {
    return this.sources.getOrInsertComputed(path, () => {
      const text = parserFor(path) && this.text(path);
      if (!text) return undefined;
      const syntax = syntaxOf(path, text);
      if (syntax) this.spent += text.length;
      else this.unparsed.add(path);
      return syntax && { ...syntax, path, text };
    });
  }

  isParsed(path: string): boolean {
    return this.sources.has(path);
  }

  /** The source files that may hold a word: all that do, and a few more. */
  holding(word: string): string[] {
    return this.byWord.getOrInsertComputed(word, () => {
      const [hashes, filters] = [[...hashesIn(Buffer.from(word))], this.filters()];
      return this.sourcePaths.filter((_, at) => hashes.every((hash) => mayHold(filters[at] as Filter, hash)));
    });
  }

  /** How many source files would have to be read before a word can be sought. */
  get unfiltered(): number {
    return this.sourcePaths.filter((path) => !this.stored().has(this.versionOf(path))).length;
  }

  private versionOf(path: string): string {
    return this.files.stateAt(path)?.signature ?? this.files.indexedAt(path) ?? "";
  }

  private readonly stored = once(() => loadFilters(this.context.project));

  private readonly filters = once((): Filter[] => {
    const { project, isLooking } = this.context;
    const stored = this.stored();
    const kept = new Map<string, Filter>();
    let made = 0;
    const filters = this.sourcePaths.map((path) => {
      const version = this.versionOf(path);
      let filter = stored.get(version);
      if (!filter) {
        const file = readFile(`${project.root}/${path}`);
        const bytes = file?.bytes ?? Buffer.alloc(0);
        filter = filterOf(bytes.includes(0) ? Buffer.from(textOf(bytes) ?? "") : bytes);
        if (!file || !version || file.changedAt > this.lookedAt - SETTLING_MS) return filter;
        made++;
      }
      kept.set(version, filter);
      return filter;
    });
    if (!isLooking && (made >= WORTH_SAVING || (made > 0 && stored.size === 0))) saveFilters(project, kept);
    return filters;
  });
}

/** Those that share most folders with a file first, and that file before all. */
export function nearestFirst(paths: string[], from: string): string[] {
  const shared = (path: string): number => {
    let folders = 0;
    for (let at = 0; at < path.length && path[at] === from[at]; at++) if (path[at] === "/") folders++;
    return folders + Number(folderOf(path) === folderOf(from)) / 2 + Number(path === from);
  };
  return paths
    .map((path) => ({ path, score: shared(path) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}
