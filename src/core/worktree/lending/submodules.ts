import { join } from "node:path";
import { fieldsOf, git, mustGit, SLOW } from "../../project/git.ts";
import { commitOf } from "../../project/revisions.ts";
import { kindOf } from "../../shell/disk.ts";

/** By their paths, with the commit that each is to be at. */
export function submodulesOf(root: string): Map<string, string> {
  if (!kindOf(`${root}/.gitmodules`)) return new Map();
  const entries = fieldsOf(git(root, ["ls-files", "-z", "--stage"], SLOW).stdout);
  const links = entries.filter((entry) => entry.startsWith("160000 "));
  return new Map(links.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(" ")[1] ?? ""]));
}

function fill(root: string, path: string, lender: string | undefined): void {
  const entries = fieldsOf(git(root, ["config", "-z", "--file", ".gitmodules", "--list"]).stdout);
  const key = entries.find((entry) => entry.endsWith(`.path\n${path}`))?.split(".path\n")[0];
  // Only a copy that is known here may be cloned by its path. Git refuses any that .gitmodules names.
  const local = lender ? ["protocol.file.allow=always", `${key}.url=${lender}`] : [];
  const settings = [...local, `${key}.active=true`].flatMap((one) => ["-c", one]);
  mustGit(root, [...settings, "submodule", "--quiet", "update", "--checkout", "--", path]);
  const origin = lender && git(lender, ["config", "remote.origin.url"]).stdout.trim();
  if (origin) mustGit(join(root, path), ["config", "remote.origin.url", origin]);
}

/**
 * From whichever checkout has the commit, and only failing that from its own address. One that no checkout uses is left.
 * Returns those that stay empty.
 */
export function lendSubmodules(root: string, lenders: string[]): string[] {
  return [...submodulesOf(root)].flatMap(([path, commit]) => {
    const copies = lenders.map((lender) => join(lender, path)).filter((copy) => kindOf(`${copy}/.git`));
    if (kindOf(join(root, path, ".git"))) return [];
    if (copies.length === 0) return path;
    try {
      fill(
        root,
        path,
        copies.find((copy) => commitOf(copy, commit)),
      );
    } catch {
      return path;
    }
    return lendSubmodules(join(root, path), copies).map((inner) => `${path}/${inner}`);
  });
}
