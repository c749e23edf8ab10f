// What became of each version that left the worktree, and whether that needs telling.

import { pauseAt } from "../../core/base/pause.ts";
import { headMovesSince } from "../../core/project/head.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { Blobs } from "../../core/worktree/blobs.ts";
import type { Files } from "../../core/worktree/listing.ts";
import { textOf } from "../../core/worktree/texts.ts";
import type { Author, AuthorOf } from "./authors.ts";
import { contentPath, hasContent, invert, startOfFile } from "./contents.ts";
import { heldByGit } from "./in-git.ts";
import type { Change } from "./keeper.ts";
import { differOnlyInSpacing, shareLost, shareOfBlocksLost, wordsIn } from "./likeness.ts";
import { MEGABYTE } from "./limits.ts";
import { type Cause, type Fate, isLoss, type KeptFile, type Present } from "./store.ts";

/** Larger files are compared by this much of their start, and by their sizes. */
const COMPARED_BYTES = MEGABYTE;
/** A formatter or a fixer takes less than this share of what was written. */
const MUCH = 1 / 3;

const IN_TEMPORARY_FOLDER = /(?:^|\/)(?:\.?tmp|temp)\//;
const OF_PACKAGES =
  /(?:^|\/)(?:(?:package|composer)\.json|(?:Cargo|pyproject)\.toml|go\.(?:mod|sum)|Gemfile|[^/]*(?:\.lockb?|-lock\.\w+))$/;
const SPACING_COUNTS = /(?:\.(?:py|ya?ml|mk)|Makefile)$/;

type Departure = Change & { before: Present };

class Judge {
  private readonly blobs: Blobs;
  private readonly committed = new Map<string, () => string | undefined>();
  /** The contents that have come to some path. */
  private readonly arrived = new Set<string | null>();
  private readonly rewritten = new Set<string>();

  constructor(
    private readonly project: Project,
    changes: Change[],
    private readonly files: Files | undefined,
  ) {
    this.blobs = new Blobs(project.root);
    for (const { path, after, differs } of changes) {
      if (!after || !differs) continue;
      this.arrived.add(after.content);
      this.rewritten.add(path);
    }
  }

  /** Call for each before any is judged, so that git is asked for many at once. */
  expect({ path, after, isClean }: Departure, formerHead: string | undefined): void {
    const [mode, id] = (after && this.files?.committedAt(path)?.split(" ")) || [];
    if (mode && id) this.committed.set(path, this.blobs.textOf(mode, id, path));
    else if (isClean && formerHead && !path.includes("\n"))
      this.committed.set(path, this.blobs.textOf("100644", `${formerHead}:${path}`, path));
  }

  fateOf(departure: Departure, author: Author): KeptFile {
    const { path, before, after, isClean } = departure;
    const isAimedAt = author.aimsAt(path);
    const filed = (fate: Fate, isGrave = false): KeptFile => ({
      ...before,
      fate,
      isUntold: isGrave && !isAimedAt && !(before.makers && IN_TEMPORARY_FOLDER.test(path)),
    });
    const isMaker = (maker: string): boolean => before.makers.includes(maker);
    // Of several programs, one that did not make the file may be the one that took it away.
    const isRemade = !isAimedAt && author.makers.some(isMaker) && (after?.size || author.makers.every(isMaker));
    const isManaged = after && author.managesPackages && OF_PACKAGES.test(path);
    if (before.content && before.content === after?.content) return filed("edited");
    if (before.content && before.size > 0 && this.arrived.has(before.content)) return filed("moved");
    if (author.onlyEdits || isRemade || isManaged || this.isMerged(before)) return filed("edited");
    if (!after && !isClean) return filed("removed", before.size > 0 || !before.content);
    const lost = after ? this.lostIn(departure, after, isAimedAt) : this.lostInClean(departure);
    return filed(lost > 0 ? "replaced" : "edited", lost > MUCH);
  }

  /** Whether it is an SQLite log whose pages have moved into its database, which was not made anew meanwhile. */
  private isMerged({ path, content }: Present): boolean {
    const database = path.slice(0, -4);
    if (!path.endsWith("-wal") || !this.rewritten.has(database)) return false;
    const keptAt = (content && statOf(contentPath(this.project, content))?.mtimeMs) || Number.POSITIVE_INFINITY;
    return (statOf(`${this.project.root}/${database}`)?.birthtimeMs ?? 0) <= keptAt;
  }

  /** The share of the work that a file which is still uncommitted has lost, or 0 for what any edit takes. */
  private lostIn({ path, before }: Departure, after: Present, isAimedAt: boolean): number {
    const [old, now] = [before, after].map((version) => this.startOf(version));
    const [oldText, text] = [old, now].map((bytes) => bytes && textOf(bytes));
    const isWhole = Math.max(before.size, after.size) <= COMPARED_BYTES;
    const [oldWords, words] = [wordsIn(oldText), wordsIn(text)];
    const isText = oldText !== undefined && text !== undefined;
    const ofStart = isText ? (shareLost(oldWords, words) ?? 0) : old && now ? shareOfBlocksLost(old, now) : 0;
    const ofWhole = isText && isWhole ? ofStart : Math.max(ofStart, 1 - after.size / before.size);
    if (ofWhole > MUCH) return ofWhole;
    if (ofWhole === 0 || !isText || !isWhole || isAimedAt || before.makers) return 0;
    // A generator may write a file much as it was, without the few lines that were the work.
    return shareLost(oldWords, words, wordsIn(this.committedText(path))) ?? 0;
  }

  /** It is now as git has it: put back, or else formatted or fixed, and then committed. */
  private lostInClean({ path, before }: Departure): number {
    const file = `${this.project.root}/${path}`;
    const stats = statOf(file);
    if (!stats?.isFile() || stats.mode !== before.mode || Math.max(stats.size, before.size) > COMPARED_BYTES) return 1;
    const [oldText, text] = [this.startOf(before), startOfFile(file, stats.size)].map((one) => one && textOf(one));
    if (oldText === undefined || text === undefined) return 1;
    if (differOnlyInSpacing(oldText, text) && (this.committed.has(path) || !SPACING_COUNTS.test(path))) return 0;
    if (!this.committed.has(path)) return 1;
    return shareLost(wordsIn(oldText), wordsIn(text), wordsIn(this.committedText(path))) ?? 1;
  }

  private startOf({ content, size }: Present): Buffer | undefined {
    if (!content || !hasContent(this.project, content)) return undefined;
    return invert(startOfFile(contentPath(this.project, content), Math.min(size, COMPARED_BYTES)));
  }

  private committedText(path: string): string | undefined {
    try {
      return this.committed.get(path)?.();
    } catch {
      return undefined;
    }
  }
}

/** Where HEAD stood before the call, if the call has committed. */
function headBefore({ reflogAt }: Author, project: Project): string | undefined {
  const moves = reflogAt === undefined ? [] : headMovesSince(project, reflogAt);
  return moves.some(({ verb }) => verb === "commit") ? moves[0]?.from : undefined;
}

/** A database is whole only together with its log, so that either is kept with the other. */
function partnersOf(files: KeptFile[], present: Map<string, Present>): KeptFile[] {
  const paths = new Set(files.map(({ path }) => path));
  return files.flatMap(({ path }): KeptFile[] => {
    const partner = present.get(path.endsWith("-wal") ? path.slice(0, -4) : `${path}-wal`);
    return partner && !paths.has(partner.path) ? [{ ...partner, fate: "edited", isUntold: false }] : [];
  });
}

/** `present` is how the files were before these changes. */
export async function filedByCause(
  changes: Change[],
  present: Map<string, Present>,
  authorOf: AuthorOf,
  project: Project,
  files?: Files,
): Promise<Map<Cause, KeptFile[]>> {
  const departures = changes.filter(
    (change): change is Departure =>
      change.differs &&
      change.before !== undefined &&
      // One that has been erased is not spoken of again.
      (!change.before.content || hasContent(project, change.before.content)),
  );
  const judge = new Judge(project, changes, files);
  const byCause = new Map<Cause, KeptFile[]>();
  for (const [author, own] of Map.groupBy(departures, ({ path }) => authorOf(path))) {
    const kept: KeptFile[] = [];
    const formerHead = own.some(({ isClean }) => isClean) ? headBefore(author, project) : undefined;
    for (const departure of own) judge.expect(departure, formerHead);
    for (const departure of own) {
      kept.push(judge.fateOf(departure, author));
      await (departure.before.size > COMPARED_BYTES / 10 ? new Promise(setImmediate) : pauseAt(50 * kept.length - 1));
    }
    for (const file of await heldByGit(project, author.mayRunGit ? kept.filter(isLoss) : [], Date.now()))
      Object.assign(file, { fate: "in git", isUntold: false });
    byCause.set(author.cause, [...kept, ...partnersOf(kept, present)]);
  }
  return byCause;
}
