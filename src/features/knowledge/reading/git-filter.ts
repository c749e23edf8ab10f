import { dirname, join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { fieldsOf, gitLater } from "../../../core/project/git.ts";

/** Git on macOS gives accents composed, whereas a folder's listing gives them as they were written. */
class Paths extends Set<string> {
  override has(path: string): boolean {
    return this.size > 0 && super.has(path.normalize());
  }
}

/** What git says of the paths under a root. A folder's path ends in a slash, and stands for all inside it. */
export interface GitFilter {
  ignored: Set<string>;
  /** Folders that no rule names, and that are listed as ignored only because all that they hold so far is. */
  ignoredForNow: Set<string>;
  untracked: Set<string>;
}

const ANY_NAME = "any";

const isTop = (folder: string): boolean => statIfThere(join(folder, ".git")) !== undefined;
const isInRepository = (folder: string): boolean =>
  isTop(folder) || (folder !== "/" && isInRepository(dirname(folder)));

async function ask(root: string, only: string[] | undefined): Promise<GitFilter | undefined> {
  const answer = async (args: string[], input = ""): Promise<Set<string>> =>
    new Paths(fieldsOf((await gitLater(root, args, { timeout: 60_000, input })).normalize()));
  const pathspecs = only?.map((path) => `:(literal)${path}`) ?? [];
  const listed = (...flags: string[]): Promise<Set<string>> =>
    answer([
      "ls-files",
      "-z",
      "--exclude-standard",
      "--others",
      ...flags,
      ...(only ? ["--", ...pathspecs] : ["--directory"]),
    ]);
  const namedByRules = async (paths: string[]): Promise<Set<string>> =>
    paths.length > 0 ? answer(["check-ignore", "-z", "--no-index", "--stdin"], paths.join("\0")) : new Set();

  if (!isTop(root) && (await namedByRules([root])).size > 0) return undefined;
  const [ignored, untracked] = await Promise.all([listed("--ignored"), listed()]);
  const folders = [...ignored].filter((path) => path.endsWith("/") && path !== "./");
  const named = await namedByRules(folders.map((folder) => join(root, folder.slice(0, -1))));
  const ignoredForNow = new Paths(folders.filter((folder) => !named.has(join(root, folder.slice(0, -1)))));
  return { ignored, ignoredForNow, untracked };
}

/**
 * For all files, or `only` some. Undefined where git has nothing to say: outside a repository, and where it ignores the
 * root itself.
 */
export async function gitFilter(root: string, only?: string[]): Promise<GitFilter | undefined> {
  try {
    return isInRepository(root) ? await ask(root, only) : undefined;
  } catch (error) {
    // Carrying on without git would read what the person keeps out of it.
    if (error instanceof Failure) throw new Failure(error.code, `${error.message}\nGit mode off does without git.`);
    throw error;
  }
}

/** Those of the files that `.gitattributes` marks `binary` or `-text`. */
export async function markedBinary(root: string, paths: string[]): Promise<Set<string>> {
  async function having(attribute: string, value: string, among: string[]): Promise<string[]> {
    const input = among.map((path) => `${path}\0`).join("");
    const fields = (await gitLater(root, ["check-attr", "-z", "--stdin", attribute], { timeout: 60_000, input })).split(
      "\0",
    );
    return among.filter((_, at) => fields[3 * at + 2] === value);
  }
  const notText = await having("text", "unset", [...paths, ANY_NAME]);
  // `* -text` is a common way to keep line endings as they are, and says nothing about any one file.
  return new Set(notText.at(-1) === ANY_NAME ? await having("binary", "set", notText) : notText);
}
