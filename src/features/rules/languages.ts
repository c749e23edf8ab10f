import { endingOf } from "../../core/shell/paths.ts";
import { rowFor, type Table } from "../../core/shell/table.ts";

/** Those that a syntax-tree rule can be about, by their files' endings. */
const LANGUAGES: Table<string> = {
  "ts mts cts": "typescript",
  tsx: "tsx",
  "js jsx mjs cjs": "javascript",
  "html htm": "html",
  css: "css",
  "py pyi": "python",
  go: "go",
  rs: "rust",
};

export const LANGUAGE_NAMES = Object.values(LANGUAGES);

export const languageOf = (path: string): string | undefined => rowFor(LANGUAGES, endingOf(path).toLowerCase());
