// What became of each version that left the worktree, and whether that needs telling.

import { pauseAt } from "../../core/base/pause.ts";
import { blobId } from "../../core/project/blob.ts";
import { gitLater } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { Blobs } from "../../core/worktree/blobs.ts";
import type { Files } from "../../core/worktree/listing.ts";
import { textOf } from "../../core/worktree/texts.ts";
import type { Author, AuthorOf } from "./authors.ts";
import { hasContent, readContent } from "./contents.ts";
import type { Change } from "./keeper.ts";
import { MEGABYTE } from "./limits.ts";
import { type Cause, type Fate, isLoss, type KeptFile, type Present, type Version } from "./store.ts";

/** Larger files are compared by their sizes. */
const COMPARED_BYTES = 2 * MEGABYTE;
const BLOCK_BYTES = 256;
/** A formatter or a fixer takes less than this share of what was written. */
const MUCH = 1 / 3;
const GIT_PATIENCE_MS = 2000;

const IN_TEMPORARY_FOLDER = /(?:^|\/)(?:\.?tmp|temp)\//;

type Counts = Map<string | number, number>;

function countsOf(pieces: Iterable<string | number>): Counts {
  const counts: Counts = new Map();
  for (const piece of pieces) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return counts;
}

/** They outlast a change of layout, quotes or order. */
const wordsIn = (text = ""): Counts => countsOf(text.match(/[\p{L}\p{N}_]+/gu) ?? []);

const blocksIn = (bytes: Buffer): Counts =>
  countsOf(
    Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, at) =>
      Bun.hash.xxHash32(bytes.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES)),
    ),
  );

/** Of what `before` had beyond `base`, the share that `after` lacks. */
function shareLost(before: Counts, after: Counts, base: Counts = new Map()): number {
  let [own, lost] = [0, 0];
  for (const [piece, count] of before) {
    const added = Math.max(0, count - (base.get(piece) ?? 0));
    own += added;
    lost += Math.min(added, Math.max(0, count - (after.get(piece) ?? 0)));
  }
  return own > 0 ? lost / own : 0;
}

/** Undefined for one that is too large to compare, or was not kept. */
function bytesOf(project: Project, { content, size }: Version): Buffer | undefined {
  return content && size <= COMPARED_BYTES && hasContent(project, content) ? readContent(project, content) : undefined;
}

/** The versions that a commit or a stash of the last day holds, by any ref or reflog. */
export async function heldByGit<Kept extends Version>(project: Project, kept: Kept[], at: number): Promise<Set<Kept>> {
  if (!project.commonDir || kept.length === 0) return new Set();
  const since = `--since=${new Date(at - DAY_MS).toISOString()}`;
  const flags = "--all --reflog --full-history --root -m --raw --no-abbrev --no-renames --format= --stdin".split(" ");
  const input = `--\n${kept.flatMap(({ path }) => (path.includes("\n") ? [] : `${path}\n`)).join("")}`;
  const options = { input, timeout: GIT_PATIENCE_MS };
  const log = await gitLater(project.root, ["--literal-pathspecs", "log", since, ...flags], options).catch(() => "");
  const ids = new Set(log.match(/\b[\da-f]{40,64}\b/g));
  const algorithm = ids.values().next().value?.length === 64 ? "sha256" : "sha1";
  const isHeld = (version: Kept): boolean => {
    const bytes = ids.size > 0 && bytesOf(project, version);
    if (!bytes) return false;
    const withLf = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return [bytes, withLf].some((form) => ids.has(blobId(form, algorithm)));
  };
  return new Set(kept.filter(isHeld));
}

type Departure = Change & { before: Present };

class Judge {
  private readonly blobs: Blobs;
  private readonly committed = new Map<string, () => string | undefined>();

  constructor(
    private readonly project: Project,
    departures: Departure[],
    /** The contents that have come to some path. */
    private readonly arrived: Set<string | null | undefined>,
    files: Files | undefined,
  ) {
    this.blobs = new Blobs(project.root);
    for (const { path, after } of departures) {
      const [mode, id] = (after && files?.committedAt(path)?.split(" ")) || [];
      if (mode && id) this.committed.set(path, this.blobs.textOf(mode, id, path));
    }
  }

  fateOf({ path, before, after, isClean }: Departure, author: Author): KeptFile {
    const isAimedAt = author.aimsAt(path);
    const filed = (fate: Fate, isGrave = false): KeptFile => ({
      ...before,
      fate,
      isUntold: isGrave && !isAimedAt && !(before.makers && IN_TEMPORARY_FOLDER.test(path)),
    });
    const isRemade = !isAimedAt && author.makers.some((maker) => before.makers.includes(maker));
    if (before.content && before.content === after?.content) return filed("edited");
    if (before.content && before.size > 0 && this.arrived.has(before.content)) return filed("moved");
    if (author.onlyEdits || isRemade) return filed("edited");
    if (!after) return filed(isClean ? "replaced" : "removed", before.size > 0 || !before.content);

    const [old, now] = [before, after].map((version) => bytesOf(this.project, version));
    const [oldText, text] = [old, now].map((bytes) => bytes && textOf(bytes));
    if (oldText === undefined || text === undefined) {
      const lost = old && now ? shareLost(blocksIn(old), blocksIn(now)) : 1 - after.size / before.size;
      return lost > MUCH ? filed("replaced", true) : filed("edited");
    }
    const [oldWords, words] = [wordsIn(oldText), wordsIn(text)];
    const ofWhole = shareLost(oldWords, words);
    if (ofWhole > MUCH) return filed("replaced", true);
    if (ofWhole === 0 || isAimedAt || before.makers) return filed("edited");
    // A generator may write a file much as it was, without the few lines that were the work.
    const ofWork = shareLost(oldWords, words, wordsIn(this.committedText(path)));
    return filed(ofWork > 0 ? "replaced" : "edited", ofWork > MUCH);
  }

  private committedText(path: string): string | undefined {
    try {
      return this.committed.get(path)?.();
    } catch {
      return undefined;
    }
  }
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
  const arrived = new Set(
    changes.map(({ after, differs }) => differs && after?.content).map((one) => one || undefined),
  );
  const judge = new Judge(project, departures, arrived, files);
  const byCause = new Map<Cause, KeptFile[]>();
  for (const [author, own] of Map.groupBy(departures, ({ path }) => authorOf(path))) {
    const kept: KeptFile[] = [];
    for (const departure of own) await pauseAt(50 * kept.push(judge.fateOf(departure, author)) - 1);
    for (const file of await heldByGit(project, author.mayRunGit ? kept.filter(isLoss) : [], Date.now()))
      Object.assign(file, { fate: "in git", isUntold: false });
    byCause.set(author.cause, [...kept, ...partnersOf(kept, present)]);
  }
  return byCause;
}
