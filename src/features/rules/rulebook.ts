// The rules are read, checked and compiled once for each state of their files. A hook only makes sure that those
// files are as they were.

import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { buildId } from "../../core/base/version.ts";
import { configPaths } from "../../core/project/config-paths.ts";
import type { Project } from "../../core/project/project.ts";
import type { Lookout, Rulebook } from "./model.ts";
import { rulesDir } from "./places.ts";

export interface Heading {
  build: string;
  /** Each file that was read, with the hash of its text. */
  sources: [path: string, hash: string][];
  lookout: Lookout;
}

export interface Loaded {
  lookout: Lookout;
  book(): Rulebook;
}

const NONE: Loaded = {
  lookout: { hasRules: false, before: [], after: [], judgesFiles: false, blocksPaths: false, askTools: [] },
  book: () => ({ guardrails: [], breadcrumbs: [], levels: {}, problems: [], packProblems: [] }),
};

const SOURCE_LIMIT = 1024 * 1024;

async function isUnchanged([path, hash]: Heading["sources"][number]): Promise<boolean> {
  const size = sizeOf(path);
  return size <= SOURCE_LIMIT && shortHash(size > 0 ? await Bun.file(path).text() : "") === hash;
}

/** The file is two lines of JSON, so that a call which concerns no rule parses only the first. */
async function cached(path: string): Promise<Loaded | undefined> {
  try {
    const text = await Bun.file(path).text();
    const end = text.indexOf("\n");
    const { build, sources, lookout } = JSON.parse(text.slice(0, end)) as Heading;
    const isFresh =
      build === buildId() && text.endsWith("}\n") && (await Promise.all(sources.map(isUnchanged))).every(Boolean);
    return isFresh ? { lookout, book: () => JSON.parse(text.slice(end)) } : undefined;
  } catch {
    return undefined;
  }
}

async function load(project: Project): Promise<Loaded> {
  const paths = configPaths(project.root);
  if (paths.every((path) => sizeOf(path) === 0)) return NONE;
  const path = `${rulesDir(project)}/books/${shortHash(...paths, process.env.RUTTER_TRUST ?? "")}.json`;
  return (await cached(path)) ?? (await import("./rebuild.ts")).rebuild(project, path);
}

const loaded = new Map<string, Promise<Loaded>>();

/** Read once in a process, so this is not for the service. */
export const loadRules = (project: Project): Promise<Loaded> =>
  loaded.getOrInsertComputed(project.root, () => load(project));

export const rulebookOf = async (project: Project): Promise<Rulebook> => (await loadRules(project)).book();
