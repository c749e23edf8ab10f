// Finds the checks that a project already has, from its own files.

import { posix } from "node:path";
import { variables } from "../../../core/base/environment.ts";
import { fileCache } from "../../../core/base/file-cache.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import { Folder } from "../../../core/runners/folder.ts";
import { RUNNERS } from "../../../core/runners/index.ts";
import { PYTHON_TEST, SCRIPT_TEST } from "../../../core/runners/toolchains.ts";
import type { Tree } from "../../../core/worktree/tree.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { withoutRepeats } from "./repeats.ts";

export interface Detected {
  name: string;
  run: string | string[];
  dir?: string;
  timeout?: number;
}

const MANIFEST = new RegExp(
  `(?:^|/)(?:package\\.json|${RUNNERS.flatMap(({ manifest }) => manifest?.source ?? []).join("|")})$`,
);
/** What these hold is someone else's, or is there to be shown, measured or tested on. */
const SAMPLES =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third[_-]party|_*(?:\w+[_-])?(?:fixtures?|examples?|samples?|templates?)_*|test[_-]?data|artifacts|playgrounds?|bench(?:es|marks?)?)\//i;
const TEST_FOLDER = /(?:^|\/)(?:(?:\w+[_-])?tests?|__tests__|spec)\//;
const OTHER_TEST = /_test\.(?:go|rb|exs|ts)$|_spec\.rb$|(?:^|\/)(?:test\/test_[^/]*\.rb$|src\/\w*[tT]est\/|Tests\/)/;
const DEEPEST = 4;

function ofOtherTools(root: Folder): Detected[] {
  const gates = Object.entries(root.data(".hyodo/gates.toml").gates ?? {}).map(([name, gate]) => ({
    ...Object(gate),
    name,
  }));
  const { checks } = root.data("chimera-memory.checks.toml");
  return [...gates, ...(Array.isArray(checks) ? checks : [])]
    .filter(({ command }) => typeof command === "string" || (Array.isArray(command) && command.length > 0))
    .map(({ name, command, timeout }, at) => ({
      name:
        String(name ?? "")
          .replace(/[^\w:.-]+/g, "-")
          .replace(/^\W+/, "")
          .slice(0, 90) || `check-${at + 1}`,
      run: typeof command === "string" ? command : command.map(String),
      timeout: Number.isInteger(timeout) && timeout > 0 ? timeout : undefined,
    }));
}

const isManifest = (path: string): boolean =>
  MANIFEST.test(path) && !SAMPLES.test(path) && !TEST_FOLDER.test(path) && path.split("/").length <= DEEPEST + 1;

/** A Java package may well be called `example` or `samples`. */
const showsTests = (path: string): boolean =>
  (SCRIPT_TEST.test(path) || PYTHON_TEST.test(path) || OTHER_TEST.test(path)) &&
  !SAMPLES.test(path.replace(/\/(?:java|kotlin|groovy|scala)\/.*/, "/"));

interface Detection {
  checks: Detected[];
  areImported: boolean;
  /** The names of the linters that no task of the project runs, which were found by their settings alone. */
  guessedLinters: string[];
}

const detections = fileCache<Detection>();
/** There may be tens of thousands of tests, which seldom change. */
const listDigests = new WeakMap<string[], string>();

export function detectChecks(tree: Tree): Detection {
  const [manifests, tests] = [tree.select("projects", isManifest), tree.select("shows tests", showsTests)];
  const digests = [manifests, tests].map((paths) =>
    listDigests.getOrInsertComputed(paths, () => shortHash(paths.join("\0"))),
  );
  return detections([tree.root, variables().PATH, ...digests].join("\0"), () =>
    detectAnew(tree.root, manifests, tests),
  );
}

/** Another tool's list of checks, where there is one, is the list. */
function detectAnew(root: string, manifests: string[], tests: string[]): Detection {
  const imported = ofOtherTools(new Folder(root, ".", [], new Map()));
  if (imported.length > 0)
    return {
      checks: imported.map((check, at) =>
        imported.findIndex(({ name }) => name === check.name) < at
          ? { ...check, name: `${check.name}-${at + 1}` }
          : check,
      ),
      areImported: true,
      guessedLinters: [],
    };

  const dirs = [...new Set([".", ...manifests.map((path) => posix.dirname(path)).sort()])];
  const byOwner = Map.groupBy(tests, (path) => dirs.findLast((dir) => path.startsWith(`${dir}/`)) ?? ".");
  const folders = new Map<string, Folder>();
  for (const dir of dirs) folders.set(dir, new Folder(root, dir, byOwner.get(dir) ?? [], folders));
  const candidates = [...folders.values()].flatMap((folder) => candidatesIn(folder, root));
  const found = withoutRepeats(candidates);
  return {
    checks: found.map((one) => ({
      name: nameOf(one),
      run: one.run,
      dir: one.folder.dir === "." ? undefined : one.folder.dir,
    })),
    areImported: false,
    guessedLinters: found.filter(({ isGuess, purpose }) => isGuess && purpose === "lint").map(nameOf),
  };
}

function nameOf({ name, folder: { dir } }: Candidate): string {
  const prefix = dir.replace(/[^\w./-]+/g, "-").replace(/^\W+/, "");
  return dir === "." ? name : `${prefix.slice(-80)}:${name}`;
}
