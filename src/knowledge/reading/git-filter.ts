import { Failure } from "../../base/failure.ts";
import { git } from "../../project/git.ts";

/** What git says of the paths under a root. A folder's path ends in a slash, and stands for all inside it. */
export interface GitFilter {
  ignored: Set<string>;
  untracked: Set<string>;
  /** Marked `binary` or `-text` in `.gitattributes`. */
  binary: Set<string>;
}

/** Undefined where git has nothing to say: outside a work tree, where it fails, and where it ignores the root itself. */
export function gitFilter(root: string): GitFilter | undefined {
  function listed(...args: string[]): Set<string> {
    const { stdout } = git(root, ["ls-files", "-z", ...args], { timeout: 60_000 });
    return new Set(stdout.split("\0").filter(Boolean));
  }

  function markedBinary(): Set<string> {
    const withAttribute = (name: string): Set<string> => listed("-co", "--exclude-standard", `:(attr:${name})`);
    const notText = withAttribute("-text");
    // `* -text` is a common way to keep line endings as they are, and says nothing about any one file.
    const isForAll = notText.size > 0 && git(root, ["check-attr", "text", "--", "any"]).stdout.endsWith("unset\n");
    return isForAll ? withAttribute("binary") : notText;
  }

  try {
    if (git(root, ["check-ignore", "--quiet", "--no-index", "."]).exitCode === 0 && listed().size === 0)
      return undefined;
    return {
      ignored: listed("--others", "--ignored", "--exclude-standard", "--directory"),
      untracked: listed("--others", "--exclude-standard", "--directory"),
      binary: markedBinary(),
    };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
