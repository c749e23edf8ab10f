// Programs that copy and move files, and what they would replace.

import { dirname } from "node:path";
import type { Call } from "../call.ts";
import { kindOf, namesMatching } from "../disk.ts";
import { NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { hasWildcard, nameOf } from "../paths.ts";
import { isAmong } from "../table.ts";
import type { Programs } from "./row.ts";

/** `host:path`, or a URL. */
export const isRemotePath = (operand: string): boolean => /^[^/]+:/.test(operand);

/** One folder's files go over another's. A source that the command has yet to make could hold any. */
function merge(call: Call, from: string, into: string): void {
  if (kindOf(into) !== "folder") return;
  if (!kindOf(from)) call.overlay([into]);
  else
    call.overlay(
      call
        .filesAt(`${from}/**/*`)
        .map((file) => into + file.slice(from.length))
        .filter(kindOf),
    );
}

/** A loop or a search hands over many files as one glob. Those that end up under one name are lost, but for the last. */
function moveMany(call: Call, from: string, to: string, intoFolder: boolean): void {
  if (call.scope.trace.counts && to.includes(UNKNOWN)) return;
  const [before = "", after = ""] = nameOf(from).split("*");
  const nameFor = (file: string): string =>
    intoFolder
      ? nameOf(file)
      : nameOf(to).replace("*", () => nameOf(file).slice(before.length, nameOf(file).length - after.length));
  const folderFor = (file: string): string =>
    intoFolder ? to : dirname(to) === dirname(from) ? dirname(file) : dirname(to);
  for (const [path, files] of Map.groupBy(call.filesAt(from), (file) => `${folderFor(file)}/${nameFor(file)}`)) {
    // A folder that is not known may well be another for each.
    if (files.length > 1 && !hasWildcard(dirname(path))) call.remove(files, false, false, "namesake");
    else if (!files.includes(path) && !path.includes(UNKNOWN) && kindOf(path)) call.overlay([path]);
  }
}

/** As in `[ -f config ] || cp template config`. */
function wasLookedFor({ effects }: Call, file: string): boolean {
  const test = effects.runs.at(-2);
  if (!test || !isAmong(test.program, "[ test") || !test.args.includes(file)) return false;
  return test.args.includes("!") || (effects.runs.at(-1)?.previous !== test && !test.isConditional);
}

export function transfer(
  call: Call,
  sources: string[],
  target: string,
  { recursive = true, keepsExisting = false, moves = false, mergesContents = false } = {},
): void {
  const { path, remote } = call.locate(target);
  const { madeFolders, movedFrom } = call.scope.trace;
  const intoFolder = sources.length > 1 || target.endsWith("/") || madeFolders.has(path) || kindOf(path) === "folder";
  for (const source of sources) {
    const content = isRemotePath(source) ? printed() : call.read([source], recursive);
    const from = call.locate(source).path;
    const isContents = mergesContents || source.endsWith("/.") || (call.program === "rsync" && source.endsWith("/"));
    const names = intoFolder || isContents ? namesMatching(isContents ? `${from}/*` : from) : undefined;
    const destinations = names?.map((name) => `${target}/${name}`) ?? [target];
    if (isRemotePath(target) || keepsExisting) continue;
    call.remove(
      destinations.filter((file) => !wasLookedFor(call, file)),
      false,
      false,
      "copy",
    );
    call.write(destinations, "copy", content);
    if (moves) {
      const to = call.locate(destinations[0] ?? target).path;
      const earlier = movedFrom.get(to);
      const hasMovedOn = (): boolean => movedFrom.values().some((one) => one === to);
      if (earlier && !hasWildcard(to) && !hasMovedOn()) call.remove([earlier], false, false, "namesake");
      if (hasWildcard(from) && !remote) moveMany(call, from, path, intoFolder);
      movedFrom.set(to, from);
    } else if (remote) continue;
    else if (isContents || (nameOf(from) === "*" && !kindOf(dirname(from))))
      merge(call, isContents ? from : dirname(from), path);
    else for (const name of names ?? []) merge(call, `${dirname(from)}/${name}`, `${path}/${name}`);
  }
}

function copy(call: Call): Stream {
  const options = new Options(call.args, { valued: "-t -S -m -o -g --target-directory --suffix --mode" });
  const sources = [...options.operands];
  const folder = options.value("-t --target-directory");
  const target = folder ? `${folder}/` : sources.pop();
  if (target === undefined || (call.program === "install" && options.has("-d"))) return NOTHING;
  const moves = call.program.endsWith("mv");
  transfer(call, sources, target, {
    keepsExisting: options.has("-n --no-clobber"),
    moves,
    mergesContents: (options.has("-T") || call.program === "ditto") && kindOf(call.locate(target).path) === "folder",
  });
  if (moves) call.remove(sources, true, target !== "/dev/null");
  return NOTHING;
}

export const COPIES: Programs = {
  "cp mv install gcp gmv ditto cpy cpy-cli ncp": copy,
  // The new names come out of a pattern, and only when forced does it let one replace a file.
  "rename prename": (call) => {
    const options = new Options(call.args);
    return options.has("-f --force") && !options.has("-n")
      ? call.remove(
          options.operands.slice(1).flatMap((operand) => call.filesAt(call.locate(operand).path)),
          false,
          false,
          "namesake",
        )
      : undefined;
  },
};
