// The secret files whose secrets a search would print, though it does not name them.
import { relative } from "node:path";
import { fitsGlob } from "../../../core/base/globs.ts";
import { entriesIn, kindOf } from "../../../core/shell/disk.ts";
import { isRegenerable } from "../../../core/shell/file-kinds.ts";
import {
  absolute,
  asGlob,
  endingOf,
  fixedPart,
  hasWildcard,
  isScratch,
  isUnresolved,
  nameOf,
} from "../../../core/shell/paths.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";
import { ignoredAmong, trackedAmong, worktreeRootOf } from "../../../core/worktree/repository.ts";
import type { Subject } from "../rule.ts";
import { type Grep, grepOf, printedOf, printsNoLines } from "./grep.ts";

/** Secret files lie near the top, and git takes far longer to list a large tree than this takes. */
const FOLDER_LIMIT = 200;
/** Far quicker than `secretKind`, which then decides. */
const MAY_BE_SECRET = /^[._]|env|secret|credential|account|config$|^id_|\.(?:pem|key|p8|ppk|tfstate)$/i;
const SAMPLE_FOLDER = /^(?:\.git|vendor|testdata|(?:__)?fixtures(?:__)?)$/;
const TEST_KEY = /\/(?:tests?|spec|examples?)\/.*\.(?:pem|key)$/;

function secretFilesUnder(top: string, home: string, limit: number): string[] {
  const [folders, found] = [[top], [] as string[]];
  for (let at = 0; at < Math.min(folders.length, limit); at++) {
    const folder = folders[at] as string;
    const isVault = /secret|credential|\/\.(?:ssh|aws)$/.test(folder);
    for (const entry of entriesIn(folder)) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (folders.length < limit && !SAMPLE_FOLDER.test(name) && !isRegenerable(name))
          folders.push(`${folder}/${name}`);
      } else if (
        (isVault || MAY_BE_SECRET.test(name)) &&
        secretKind(`${folder}/${name}`, home, false) &&
        !TEST_KEY.test(`${folder.slice(top.length)}/${name}`)
      )
        found.push(`${folder}/${name}`);
    }
  }
  return found;
}

/** Whether its options let it into the file, which lies at this path under the folder that it searches. */
function admits({ options, family }: Grep, path: string): boolean {
  const parts = path.split("/");
  const fits = (glob: string): boolean =>
    [path, ...parts].some((text) => fitsGlob(text, glob.replace(/^\.?\/|\/$/g, "")));
  const globs = options.values("--include -g --glob --iglob");
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const unwanted = [
    ...options.values("--exclude --exclude-dir"),
    ...globs.flatMap((glob) => /^!(.*)/.exec(glob)?.[1] ?? []),
  ];
  if (unwanted.some(fits)) return false;
  if (wanted.length > 0) return wanted.some(fits);
  if (family !== "rg") return true;
  const types = options.values("-t --type");
  if (types.length > 0) return types.includes(endingOf(path).replace("yml", "yaml"));
  return options.has("--hidden -.") || options.values("-u").length > 1 || !parts.some((part) => part.startsWith("."));
}

function reachedFrom(root: string, grep: Grep, { surroundings }: Subject): string[] {
  const { family, options } = grep;
  const top = fixedPart(root);
  if (isUnresolved(root) || isScratch(root, surroundings) || kindOf(`${top}/`) !== "folder") return [];
  const descends = family !== "grep" || options.has("-r -R --recursive");
  if (!descends && !hasWildcard(root)) return [];
  const isNamed = (path: string): boolean => fitsGlob(path, asGlob(root));
  // A shell's star passes over dot-files, and find's does not.
  const isPassedOver = (path: string): boolean =>
    !root.includes("**") && path[top.length + 1] === "." && root[top.length + 1] !== ".";
  const isFlat = !descends && root === `${top}/${nameOf(root)}`;
  return secretFilesUnder(top, surroundings.home, isFlat ? 1 : FOLDER_LIMIT).filter(
    (path) =>
      admits(grep, relative(top, path)) &&
      (top === root || (!isPassedOver(path) && (isNamed(path) || (descends && fitsGlob(path, `${asGlob(root)}/**`))))),
  );
}

/** Git is asked last, and so only about a file that matches. */
function isSeen(path: string, { family, options }: Grep): boolean {
  const root = worktreeRootOf(path);
  if (family === "grep" || !root || options.has("-u --no-ignore --no-ignore-vcs --unrestricted --no-index"))
    return true;
  return family === "git" && !options.has("--untracked")
    ? trackedAmong(root, [path]).length > 0
    : ignoredAmong(root, [path]).length === 0;
}

export function secretFilesShownBy(grep: Grep, subject: Subject, hasInput = false): string[] {
  const { family, options, cwd } = grep;
  const searchesHere = family === "grep" ? options.has("-r -R --recursive") : !hasInput;
  const named = grep.roots.filter((root) => !root.startsWith(":"));
  const roots = named.length === 0 && searchesHere ? ["."] : named;
  if (printsNoLines(grep)) return [];
  const spared = grep.roots.flatMap((root) => /^:(?:[!^]|\(exclude\))(.*)/.exec(root)?.[1] ?? []);
  return [...new Set(roots)]
    .slice(0, 20)
    .flatMap((root) => reachedFrom(absolute(root, cwd), grep, subject))
    .filter((path) => {
      if (spared.some((glob) => fitsGlob(nameOf(path), glob) || fitsGlob(relative(cwd, path), glob))) return false;
      const { isSecretLine, linesOf } = require("./lines.ts") as typeof import("./lines.ts");
      return printedOf(grep, linesOf(path) ?? [])?.some(isSecretLine) && isSeen(path, grep);
    });
}

export function secretFilesShownByTool(subject: Subject): string[] {
  const { cwd, home } = subject.surroundings;
  return subject.call.actions.flatMap((action) => {
    const args = action.kind === "read" && action.search?.map((arg) => arg.replace(/^~(?=\/|$)/, home));
    const grep = args && grepOf({ program: "rg", args, cwd });
    return grep ? secretFilesShownBy(grep, subject) : [];
  });
}
