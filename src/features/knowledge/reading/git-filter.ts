import { dirname, join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { git } from "../../../core/project/git.ts";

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

function ask(root: string): GitFilter | undefined {
  const answer = (args: string[], input = ""): Set<string> =>
    new Paths(git(root, args, { timeout: 60_000, input }).stdout.normalize().split("\0").filter(Boolean));
  const listed = (...args: string[]): Set<string> => answer(["ls-files", "-z", "--exclude-standard", ...args]);
  const namedByRules = (paths: string[]): Set<string> =>
    paths.length > 0 ? answer(["check-ignore", "-z", "--no-index", "--stdin"], paths.join("\0")) : new Set();

  function markedBinary(): Set<string> {
    const notText = listed("-co", ":(attr:-text)");
    // `* -text` is a common way to keep line endings as they are, and says nothing about any one file.
    const isForAll = notText.size > 0 && git(root, ["check-attr", "text", "--", "any"]).stdout.endsWith("unset\n");
    return isForAll ? listed("-co", ":(attr:binary)") : notText;
  }

  if (!isTop(root) && namedByRules([root]).size > 0) return undefined;
  const ignored = listed("--others", "--ignored", "--directory");
  const folders = [...ignored].filter((path) => path.endsWith("/") && path !== "./");
  const named = namedByRules(folders.map((folder) => join(root, folder.slice(0, -1))));
  return {
    ignored,
    ignoredForNow: new Paths(folders.filter((folder) => !named.has(join(root, folder.slice(0, -1))))),
    untracked: listed("--others", "--directory"),
    binary: markedBinary(),
  };
}

/** Undefined where git has nothing to say: outside a repository, and where it ignores the root itself. */
export function gitFilter(root: string): GitFilter | undefined {
  try {
    return isInRepository(root) ? ask(root) : undefined;
  } catch (error) {
    // Carrying on without git would read what the person keeps out of it.
    if (error instanceof Failure) throw new Failure(error.code, `${error.message}\nGit mode off does without git.`);
    throw error;
  }
}
