// Which files a tool made, going by their paths.
import type { Surroundings } from "./effects.ts";
import { endingOf, isWithin, nameOf } from "./paths.ts";
import { isAmong } from "./table.ts";

const BUILT_FOLDERS =
  "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv .cache Caches caches .npm .pnpm-store _cacache DerivedData .gradle .next .nuxt .turbo .parcel-cache .svelte-kit .vite .terraform .eggs htmlcov .nyc_output .ipynb_checkpoints";
/** Names that a source folder can have too, so they count only as the thing itself. */
const BUILT_NAMES = "build _build dist out target coverage tmp .coverage .DS_Store Thumbs.db nohup.out .eslintcache";
const BUILT_ENDINGS = "pyc pyo o class log tmp swp orig rej bak pid egg-info tsbuildinfo";

/** As `isRegenerable`, but the project and the home folder are never output, whatever folder they lie in. */
export function isOutput(path: string, { root, home }: Surroundings, worktree = "/"): boolean {
  if (isWithin(root, path) || isWithin(home, path)) return false;
  const starts = [root, home, worktree].map((folder) => (folder !== "/" && isWithin(path, folder) ? folder.length : 0));
  return isRegenerable(path.slice(Math.max(...starts)));
}

/** Made by a tool, which will make it again. */
export function isRegenerable(path: string): boolean {
  const name = nameOf(path);
  if (
    isAmong(name, BUILT_NAMES) ||
    (name.includes(".") && isAmong(endingOf(name), BUILT_ENDINGS)) ||
    name.endsWith("~")
  )
    return true;
  return (
    /\/(\.m2\/repository|apt\/lists|go\/pkg\/mod)(\/|$)/.test(path) ||
    path.split("/").some((segment) => isAmong(segment, BUILT_FOLDERS))
  );
}

export const isDatabase = (path: string): boolean => /\.(?:db|sqlite3?|duckdb)$/.test(path);
