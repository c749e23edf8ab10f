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
  /** Marked `binary` or `-text` in `.gitattributes`. */
  binary: Set<string>;
}

const isTop = (folder: string): boolean => statIfThere(join(folder, ".git")) !== undefined;
const isInRepository = (folder: string): boolean =>
  isTop(folder) || (folder !== "/" && isInRepository(dirname(folder)));

async function ask(root: string, only: string[] | undefined): Promise<GitFilter | undefined> {
  const answer = async (args: string[], input = ""): Promise<Set<string>> =>
    new Paths(fieldsOf((await gitLater(root, args, { timeout: 60_000, input })).normalize()));
  const listed = (flags: string[], magic = "literal"): Promise<Set<string>> =>
    answer([
      "ls-files",
      "-z",
      "--exclude-standard",
      ...flags,
      "--",
      ...(only ?? [""]).map((path) => `:(${magic})${path}`),
    ]);
  const namedByRules = async (paths: string[]): Promise<Set<string>> =>
    paths.length > 0 ? answer(["check-ignore", "-z", "--no-index", "--stdin"], paths.join("\0")) : new Set();

  async function markedBinary(): Promise<Set<string>> {
    const notText = await listed(["-co"], "literal,attr:-text");
    // `* -text` is a common way to keep line endings as they are, and says nothing about any one file.
    const isForAll =
      notText.size > 0 && (await gitLater(root, ["check-attr", "text", "--", "any"])).endsWith("unset\n");
    return isForAll ? listed(["-co"], "literal,attr:binary") : notText;
  }

  if (!isTop(root) && (await namedByRules([root])).size > 0) return undefined;
  const others = only ? ["--others"] : ["--others", "--directory"];
  const [ignored, untracked, binary] = await Promise.all([
    listed([...others, "--ignored"]),
    listed(others),
    markedBinary(),
  ]);
  const folders = [...ignored].filter((path) => path.endsWith("/") && path !== "./");
  const named = await namedByRules(folders.map((folder) => join(root, folder.slice(0, -1))));
  const ignoredForNow = new Paths(folders.filter((folder) => !named.has(join(root, folder.slice(0, -1)))));
  return { ignored, ignoredForNow, untracked, binary };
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
