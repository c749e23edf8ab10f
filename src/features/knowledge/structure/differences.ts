// Which definitions a change has touched, by holding each file's against those that it had before.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { type Definition, fullName } from "../../../core/syntax/model.ts";
import { definitionsOf } from "../../../core/syntax/parse.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Target } from "./codebase.ts";
import type { Graph } from "./graph.ts";

interface Differences {
  changed: (Target & { isNew: boolean })[];
  removed: { path: string; definition: Definition }[];
}

export const isOwnUnit = ({ isLocal, kind }: Definition): boolean =>
  !isLocal && kind !== "module" && kind !== "extension";

/** Each definition's text without its members', so that a changed method is no change to its class. */
function ownTexts(text: string, all: Definition[]): Map<Definition, string> {
  const units = all.filter(isOwnUnit);
  const members = Map.groupBy(units, ({ parent }) => parent);
  return new Map(
    units.map((unit) => {
      let [own, from] = [`${fullName(unit)} ${unit.isExported} `, unit.start];
      for (const { start, end, firstLine, line } of members.get(unit) ?? []) {
        const lines = text.slice(from, start).split("\n");
        own += lines.slice(0, Math.max(1, lines.length - 1 - (line - firstLine))).join("");
        from = Math.max(from, end);
      }
      const whole = own + text.slice(from, unit.end);
      return [unit, members.has(unit) ? whole.replace(/[\s;,]/g, "") : whole];
    }),
  );
}

export function differencesOf(graph: Graph, changes: FileChange[]): Differences {
  const { changed, removed }: Differences = { changed: [], removed: [] };
  for (const { path, exists, existed, before } of changes) {
    if (!parserFor(path) || graph.code.isSecret(path)) continue;
    const [file] = exists ? graph.sources([path]) : [];
    if (graph.isSpent && !file) graph.unread.add(path);
    if (!file && (graph.isSpent || (exists && graph.code.text(path)))) continue;
    const text = (existed && earlierText(before)) || "";
    graph.code.spent += text.length;
    const was = ownTexts(text, definitionsOf(path, text) ?? []);
    const now = ownTexts(file?.text ?? "", file?.definitions ?? []);
    const [oldNames, names] = [was, now].map((own) => new Set(own.keys().map(fullName))) as [Set<string>, Set<string>];
    const oldTexts = new Set(was.values());
    for (const [definition, own] of now) {
      if (file && !oldTexts.has(own)) changed.push({ file, definition, isNew: !oldNames.has(fullName(definition)) });
    }
    const isGone = (one: Definition | undefined): boolean =>
      one !== undefined && was.has(one) && !names.has(fullName(one));
    for (const definition of was.keys())
      if (isGone(definition) && !isGone(definition.parent)) removed.push({ path, definition });
  }
  return { changed, removed };
}

function earlierText(before: FileChange["before"]): string | undefined {
  try {
    return before();
  } catch {
    // Too large to read, so all that it now holds counts as new.
    return undefined;
  }
}
