// Which files a check says anything about.
import { endingOf } from "../../../core/shell/paths.ts";
import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";
import type { Reading } from "./reading.ts";

const LANGUAGES: Table<string> = {
  "ruff mypy pyright": "py pyi",
  "node bun tsc eslint biome": "js jsx ts tsx mjs cjs mts cts",
  go: "go",
  cargo: "rs",
};
const SOURCE = `${Object.values(LANGUAGES).join(" ")} rb java kt php cs swift`;

/** A tool for one language says nothing of a source file in another. One that is not known may read anything. */
export function canRead({ steps }: Reading, path: string): boolean {
  const ending = endingOf(path);
  return (
    !isAmong(ending, SOURCE) ||
    steps.length === 0 ||
    steps.some(({ runner, words }) => isAmong(ending, runner?.reads ?? rowFor(LANGUAGES, words[0] ?? "") ?? SOURCE))
  );
}
