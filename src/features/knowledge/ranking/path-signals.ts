import { isIdentifier, runTogether, termsOf } from "../../../core/retrieval/terms.ts";
import { sum } from "./signals.ts";

/** Such a file goes by its folder's name. */
const ENTRY_POINTS = ["index", "mod", "__init__", "init", "lib", "main", "package"];
/** For `auth` and `authentication`, or `logger` and `logging`, which have different stems. */
const PREFIX_WORTH = 0.7;

export interface PathSignals {
  /** High where the name holds much of the query and little else. */
  nameWords: number;
  /** The query has an identifier that is the file's name. */
  namedWhole: number;
  folderWords: number;
  /** The path has a word of the part that the query names first. */
  inScope: number;
}

function likeness(a: string, b: string): number {
  if (a === b) return 1;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return short.length >= 3 && long.startsWith(short) ? PREFIX_WORTH : 0;
}

/** `weights` has the query's terms in order, each with its share. */
export function pathSignals(weights: Map<string, number>, scope: string[]): (path: string) => PathSignals {
  const words = [...weights.keys()].filter((term) => !isIdentifier(term));
  const share = (worthOf: (word: string, at: number) => number): number =>
    sum(words.map((word, at) => (weights.get(word) ?? 0) * worthOf(word, at)));
  // "real IP" is `realip.go`.
  const joined = words.slice(1).map((word, at) => words[at] + word);

  return (path) => {
    const folders = path.replace(/\.\w+$/, "").split("/");
    const own = folders.pop() ?? "";
    const name = termsOf((ENTRY_POINTS.includes(own) && folders.findLast((folder) => folder !== "src")) || own);
    const wholes = name.filter(isIdentifier);
    const parts = name.filter((term) => !isIdentifier(term) && !wholes.map(runTogether).includes(term));
    const inFolders = new Set(termsOf(folders.join(" ")));
    const ofName = sum(
      parts.map((part) => (joined.includes(part) ? 1 : Math.max(0, ...words.map((word) => likeness(part, word))))),
    );
    const ofQuery = share((word, at) =>
      Math.max(0, ...parts.map((part) => (part === joined[at] || part === joined[at - 1] ? 1 : likeness(part, word)))),
    );
    return {
      nameWords: Math.sqrt((ofQuery * ofName) / (parts.length || 1)),
      namedWhole: Number(wholes.some((whole) => weights.has(whole))),
      folderWords: share((word) => Number(inFolders.has(word))),
      inScope: Number(scope.some((word) => path.toLowerCase().includes(word))),
    };
  };
}
