// What tools leave behind, going by its name. None of this is said of a file that git tracks. A name that source could
// have too counts only where git ignores it, or where the folder bears its tool's mark.
import { kindOf } from "../shell/disk.ts";
import type { Listing } from "./listing.ts";

/** Each list is of patterns for one part of a path, with spaces between them. */
const anyOf = (...lists: string[]): string => `(?:${lists.join(" ").replaceAll(" ", "|")})`;
const named = (...patterns: string[]): RegExp => new RegExp(`(?:^|/)(?:${patterns.join("|")})`);

const CACHE_FOLDERS = anyOf(
  String.raw`__pycache__ htmlcov [^/]+\.egg-info playwright-report`,
  String.raw`\.(?:\w+[_-]cache|cache|hypothesis|tox|nox|turbo|next|nuxt|svelte-kit|vite|nyc_output|gradle|idea|worktrees)`,
);
const CACHE_FILES = anyOf(
  String.raw`PR_EVIDENCE\.md lcov\.info coverage\.(?:xml|lcov|out) \.coverage(?:\.[^/]*)? junit[^/]*\.xml nohup\.out`,
  String.raw`\.DS_Store Thumbs\.db \.\w+cache \.phpunit\.result\.cache \.rspec_status \.aider\.(?:chat|input)[^/]* \.#[^/]+`,
  String.raw`CLAUDE\.local\.md [^/]*(?:\.(?:sarif|pyc|sw[nop]|tsbuildinfo|pid|bun-build)|\.(?:db|sqlite3?)-(?:shm|journal)|~)`,
);
const AGENT_FOLDERS = String.raw`\.(?:claude|codex|gemini|cursor|kiro|entire|opencode|windsurf|specstory|serena|beads|pi|vscode|vs|zed|history|rutter)`;
/** The rest of an agent's folder is what a team commits. */
const AGENTS_OWN = String.raw`${AGENT_FOLDERS}/(?:(?:logs?|tmp|cache|sessions|metadata|todos|worktrees)/|[^/]*(?:\.local\.\w+|\.jsonl|\.lock|\.log)$)`;
const CACHE = named(`${CACHE_FOLDERS}/`, `${CACHE_FILES}$`, AGENTS_OWN);

const PACKAGES = /^(?:.*?\/)??(?:node_modules|\.venv)\//;
const MARKED = /^(?:.*?\/)?(?:coverage|target|venv|env|test-results)\//;
const MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "lcov.info", "coverage-final.json", "clover.xml", ".last-run.json"];

export const OUTPUT_MARKS = ["CACHEDIR.TAG", "CMakeCache.txt"];

const BUILD_FOLDERS = String.raw`dist build _build \.build out \.output target bin obj zig-out dist-newstyle cmake-build-[^/]+`;
const BUILT = named(
  // A pattern such as `dist/*` has git name what is in the folder.
  String.raw`${anyOf(BUILD_FOLDERS)}/(?:(?!\.env)[^/]+/?)?$`,
  String.raw`[^/]+\.(?:o|a|so|dylib|dll|exe|class|beam|map)$`,
);
const TOOLS_OWN = named(
  String.raw`${anyOf("coverage test-results TestResults tmp temp logs? cache _site storybook-static DerivedData elm-stuff")}/(?:(?!\.env)[^/]+/?)?$`,
  String.raw`\.(?:tmp|yarn|pnpm-store|husky|direnv|terraform|wrangler|vercel|astro|angular|docusaurus|expo|nx|dart_tool|vscode-test|stack-work|elixir_ls|ipynb_checkpoints)/`,
  `${AGENT_FOLDERS}/`,
  String.raw`(?:bazel-[^/]+|[^/]+\.(?:log(?:\.\d+)?|tmp|bak|orig|rej|prof|iml))$`,
);

const LOG = /\.log$/;
const TOOLS_LOG =
  /(?:^|\/)logs?\/|(?:^|[/._-])(?:out(?:put)?|std(?:out|err)|err(?:ors?)?|debug|tests?|build|lint|dev|server|install)[\d._-]*\.log$/;
const MAYBE_OUTPUT =
  /(?:^|\/)(?:\.?tmp|dist)\/|\.(?:log|tmp|db|sqlite3?|(?:db|sqlite3?)-wal)$|^(?:test[_-]?)?(?:out|output|results?)\.(?:txt|out)$/;
const TEST_DATA = /(?:^|\/)(?:_*(?:fixtures?|snapshots)_*|test[_-]?data|samples|golden)\//;
const TEST_FOLDER = /(?:^|\/)(?:_*tests?_*|specs?)\//;

const isForTests = (path: string): boolean => TEST_DATA.test(path) || TEST_FOLDER.test(path);

/** In these tests, a folder's path ends in a slash. This one holds whether or not git ignores the path. */
export const isCache = (path: string): boolean =>
  CACHE.test(path) || (LOG.test(path) && TOOLS_LOG.test(path) && !isForTests(path));

/** For a path that git names as ignored. */
export const isBuilt = (path: string): boolean => BUILT.test(path) && !TEST_DATA.test(path);

/** For a path that git names as ignored. */
export const isKnownOutput = (path: string): boolean =>
  isBuilt(path) || (TOOLS_OWN.test(path) && !(LOG.test(path) ? isForTests(path) : TEST_DATA.test(path)));

/** As likely a fixture as something that a run wrote. */
export const mayBeOutput = (path: string): boolean => MAYBE_OUTPUT.test(path);

/** One that no test would find by looking through a folder. */
export const isStrayLog = (path: string): boolean => LOG.test(path) && !isForTests(path);

/** For an untracked file: the folder of a tool that it lies in, such as `node_modules/`. */
export function toolFoldersIn(root: string): (path: string) => string | undefined {
  const folders = new Map<string, boolean>();
  const isMarked = (folder: string): boolean => MARKS.some((mark) => kindOf(`${root}/${folder}${mark}`));
  return (path) => {
    const [folder] = MARKED.exec(path) ?? [];
    return folder !== undefined && folders.getOrInsertComputed(folder, isMarked) ? folder : PACKAGES.exec(path)?.[0];
  };
}

/** The untracked files that are no part of the work. */
export function leftoversIn(root: string): (path: string) => boolean {
  const toolFolderOf = toolFoldersIn(root);
  return (path) => CACHE.test(path) || mayBeOutput(path) || toolFolderOf(path) !== undefined;
}

const markable = new WeakMap<Listing, string[]>();

/** Differs when a mark comes or goes that bears on a listing's files. */
export function marksIn(root: string, listing: Listing): string {
  const folders = markable.getOrInsertComputed(listing, () => [
    ...new Set(listing.differing.keys().flatMap((path) => MARKED.exec(path)?.slice(0, 1) ?? [])),
  ]);
  return folders.filter(leftoversIn(root)).join();
}
