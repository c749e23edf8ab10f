import { isAbsolute, join, relative, resolve } from "node:path";
import { usageFailure } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { realPath } from "../../../core/base/real-path.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { hasWildcard, isWithin, nameOf } from "../../../core/shell/paths.ts";
import { OBSERVER, type Version } from "../record.ts";

const INFERRED_LIMIT = 12;

export interface Named {
  kind: "file" | "folder" | "glob" | "command";
  pattern: string;
}

/** The worktree's files, listed when first asked for. */
export class ProjectFiles {
  private byName: Map<string, string[]> | undefined;
  private folders: Set<string> | undefined;
  private withNew: string[] | undefined;

  constructor(readonly project: Project) {}

  /** The tracked file or folder that a word in a text stands for: by its whole path, or by an end that only it has. */
  resolve(word: string): Named | undefined {
    if (!this.project.gitDir) {
      const stats = statIfThere(join(this.project.root, word));
      return stats && (stats.isFile() || word.includes("/"))
        ? { kind: stats.isFile() ? "file" : "folder", pattern: word }
        : undefined;
    }
    this.byName ??= Map.groupBy(this.listed(), nameOf);
    const [first, another] = this.byName.get(nameOf(word))?.filter((path) => `/${path}`.endsWith(`/${word}`)) ?? [];
    const exact = this.byName.get(nameOf(word))?.find((path) => path === word);
    if (exact || (first && !another)) return { kind: "file", pattern: exact ?? (first as string) };
    // A top folder, such as `src`, would be touched all day.
    if (!word.includes("/")) return undefined;
    this.folders ??= new Set(
      [...this.byName.values()]
        .flat()
        .flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
    );
    return this.folders.has(word) ? { kind: "folder", pattern: word } : undefined;
  }

  /** Untracked ones too. Outside git there is no quick list, so none. */
  all(): string[] {
    this.withNew ??= this.project.gitDir ? this.listed("--others", "--exclude-standard") : [];
    return this.withNew;
  }

  private listed(...more: string[]): string[] {
    return git(this.project.root, ["ls-files", "-z", "--cached", ...more])
      .stdout.split("\0")
      .filter(Boolean);
  }
}

function pathLikeWords(text: string, root: string): string[] {
  const words =
    text
      .replaceAll(`${root}/`, "")
      .match(/(?<![^\s`"'([=,])[\p{L}\p{N}_.@](?:[\p{L}\p{N}_.@+/[\]-]|(?<=\/)\([\w.-]{1,40}\)){2,300}/gu) ?? [];
  return [...new Set(words.map((word) => word.replace(/^\.\/|[./\]]{1,8}$/g, "")))].filter(
    (word) =>
      /[./]|^(?:Make|Docker|Just|Gem|Rake|Proc)file$/.test(word) && !word.includes("..") && !/^[\d.]+$/.test(word),
  );
}

function kindOf(root: string, pattern: string): Named["kind"] {
  const stats = statIfThere(join(root, pattern));
  if (stats) return stats.isDirectory() ? "folder" : "file";
  return hasWildcard(pattern) || pattern.includes("{") ? "glob" : pattern.endsWith("/") ? "folder" : "file";
}

/** `FOO=1 make "a" && make b` is `make a` and `make b`. */
const simpleCommands = (line: string): string[] =>
  line.split(/&&|\|\|?|;/).flatMap((part) => part.replace(/^(?:\s*\w+=\S*)*|["']/g, "").trim() || []);

/** Those that it names, and the tracked paths that its text mentions. */
export function anchorsNamedIn({ gist, content, files, commands, author }: Version, project: ProjectFiles): Named[] {
  // Such a lesson is shown by its failure, and not whenever what it quotes is touched.
  if (author === OBSERVER) return [];
  const { root } = project.project;
  const inferred = pathLikeWords(`${gist}\n${content}`, root)
    .values()
    .flatMap((word) => [project.resolve(word) ?? []].flat());
  const all = [
    ...files.map((pattern): Named => ({ kind: kindOf(root, pattern), pattern: pattern.replace(/\/$/, "") })),
    ...commands.flatMap(simpleCommands).map((pattern): Named => ({ kind: "command", pattern })),
    ...inferred.take(INFERRED_LIMIT),
  ];
  return [...new Map(all.map((named) => [`${named.kind} ${named.pattern}`, named])).values()];
}

/** From the project's root. A shell's path is from its own folder, if there is such a file there. */
export function fromRoot({ project: { root }, surface }: Context, typed: string): string {
  const isHere = surface === "cli" && isWithin(process.cwd(), root) && statIfThere(typed);
  const path = resolve(isHere ? "." : root, typed);
  const real = isAbsolute(typed) && !isWithin(path, root) && statIfThere(path) ? realPath(path) : path;
  if (!isWithin(real, root) || real === root || typed.startsWith("~"))
    throw usageFailure(`${typed} is not a path inside the project.`);
  return relative(root, real) + (typed.endsWith("/") ? "/" : "");
}
