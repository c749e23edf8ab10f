// Whether a command's own text accounts for a change. The time of a change shows nothing: a person saves at any moment.

import { fits, withContents } from "../../core/base/globs.ts";
import { without } from "../../core/base/lists.ts";
import { once } from "../../core/base/once.ts";
import { ownPath } from "../../core/call/effects.ts";
import type { Project } from "../../core/project/project.ts";
import { realOf } from "../../core/shell/disk.ts";
import { type Effects, type Surroundings, UNKNOWN } from "../../core/shell/effects.ts";
import { asGlob, hasWildcard, isWithin } from "../../core/shell/paths.ts";
import { analyse } from "../../core/shell/walk.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { textAt } from "../../core/worktree/texts.ts";

const SOURCE_LIMIT = 50;

/** A mark of punctuation is a word too. */
const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|\S/gu) ?? [];

const linesOf = (text = ""): string[] => text.split("\n").filter((line) => line.trim());

const reaches = (target: string, path: string): boolean =>
  isWithin(path, target) || (hasWildcard(target) && fits(path, withContents(asGlob(target))));

export class Authorship {
  private readonly effects: Effects;
  /** Files, folders and globs from the worktree's root. A path that only running the command would give is in neither. */
  private readonly written: string[];
  private readonly deleted: string[];
  private readonly words: Set<string>;

  constructor(
    command: string,
    surroundings: Surroundings,
    private readonly project: Project,
  ) {
    const scripts: string[] = [];
    this.effects = analyse(command, { ...surroundings, onScript: (text) => scripts.push(text) });
    const { writes, deletes, runs } = this.effects;
    const own = (effects: { path: string; remote: boolean }[], throughLast: boolean): string[] =>
      effects.flatMap(
        ({ path, remote }) => (!remote && !path.includes(UNKNOWN) && ownPath(path, project, throughLast)) || [],
      );
    this.written = own(writes, true);
    this.deleted = own(
      deletes.filter(({ replacedBy }) => !replacedBy),
      false,
    );
    const text = [command, ...scripts, ...runs.flatMap(({ args }) => args)].join("\n");
    this.words = new Set(wordsOf(`${text}\n${text.replace(/\\[nrtb]/g, " ")}`));
  }

  /** Whether it writes or deletes the file, as the change has it. */
  aimsAt({ path, exists, from }: ObservedChange): boolean {
    const targets = exists && !from ? this.written : this.deleted;
    return targets.some((target) => reaches(target, from ?? path));
  }

  spellsOut(path: string): boolean {
    return this.written.includes(path);
  }

  /** Whether the file holds nothing but what the command gave it, or else all that it gained and lost is the command's. */
  accountsFor(change: ObservedChange, movedFrom: string | undefined): boolean {
    const file = `${this.project.root}/${change.path}`;
    if ([movedFrom ?? "", ...this.sources()].some((source) => haveSameBytes(source, file))) return true;
    if (change.after() === undefined) return false;
    const [before, after] = [linesOf(change.before()), linesOf(change.after())];
    const isTyped = (word: string): boolean => this.words.has(word);
    const isCopied = (line: string): boolean => this.sourceLines().has(line);
    if (after.length === 0) return this.spellsOut(change.path);
    if (after.every((line) => isCopied(line) || wordsOf(line).every(isTyped))) return true;

    const [added, removed] = [without(after, before), without(before, after)];
    const [gained, lost] = [added.filter((line) => !isCopied(line)).flatMap(wordsOf), removed.flatMap(wordsOf)];
    const differing = [...without(gained, lost), ...without(lost, gained)];
    return (differing.length > 0 || added.some(isCopied)) && differing.every(isTyped);
  }

  /** What it reads, less what it also writes, which would vouch for itself. */
  private readonly sources = once((): string[] => {
    const read = this.effects.reads.filter(({ path, remote }) => !remote && !hasWildcard(path));
    const written = new Set(this.effects.writes.map(({ path }) => realOf(path, true)));
    const isWritten = (path: string): boolean =>
      written.has(path) || this.written.some((target) => reaches(target, ownPath(path, this.project, false) ?? ""));
    return [...new Set(read.slice(0, SOURCE_LIMIT).map(({ path }) => realOf(path, true)))].filter(
      (path) => !isWritten(path),
    );
  });

  private readonly sourceLines = once(() => new Set(this.sources().flatMap((path) => linesOf(textAt(path)))));
}
