// What tools and reports leave behind. Unless git tracks it, it is no input of anything. A name that source could have
// too counts only where the folder bears its tool's mark.
import { kindOf } from "../shell/disk.ts";
import type { Listing } from "./listing.ts";

const LEFTOVER =
  /(?:^|\/)(?:(?:node_modules|__pycache__|htmlcov|[^/]+\.egg-info|\.(?:\w+_cache|cache|hypothesis|tox|nox|venv|turbo|next|nyc_output|gradle))\/|(?:PR_EVIDENCE\.md|lcov\.info|coverage\.(?:xml|lcov|out)|\.coverage(?:\.[^/]*)?|junit[^/]*\.xml|\.DS_Store|\.eslintcache|nohup\.out|[^/]*(?:\.(?:sarif|log|pyc|swp|tsbuildinfo)|~))$)/;
const MARKED = /^(?:.*?\/)?(?:coverage|target|venv|env|test-results)\//;
const MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "lcov.info", "coverage-final.json", "clover.xml", ".last-run.json"];

export function leftoversIn(root: string): (path: string) => boolean {
  const folders = new Map<string, boolean>();
  const isMarked = (folder: string): boolean => MARKS.some((mark) => kindOf(`${root}/${folder}${mark}`));
  return (path) => {
    const [folder] = MARKED.exec(path) ?? [];
    return LEFTOVER.test(path) || (folder !== undefined && folders.getOrInsertComputed(folder, isMarked));
  };
}

const markable = new WeakMap<Listing, string[]>();

/** Differs when a mark comes or goes that bears on a listing's files. */
export function marksIn(root: string, listing: Listing): string {
  const folders = markable.getOrInsertComputed(listing, () => [
    ...new Set(listing.differing.keys().flatMap((path) => MARKED.exec(path)?.slice(0, 1) ?? [])),
  ]);
  return folders.filter(leftoversIn(root)).join();
}
