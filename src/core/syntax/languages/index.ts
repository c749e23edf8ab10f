import type { Language } from "../model.ts";
import { c, cpp } from "./c.ts";
import { csharp } from "./csharp.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";
import { tsx, typescript } from "./script.ts";

// A header may be C or C++, and the grammar of TSX reads JavaScript too.
const BY_ENDINGS: [string, Language][] = [
  ["ts mts cts", typescript],
  ["tsx js jsx mjs cjs", tsx],
  ["py pyi", python],
  ["go", go],
  ["rs", rust],
  ["java", java],
  ["c", c],
  ["h cc cpp cxx hh hpp hxx", cpp],
  ["cs", csharp],
  ["rb rake", ruby],
  ["php", php],
];

const LANGUAGES = new Map<string, Language>(
  BY_ENDINGS.flatMap(([endings, language]) => endings.split(" ").map((ending) => [`.${ending}`, language] as const)),
);

export const PARSED_ENDINGS = [...LANGUAGES.keys()];

export const parserFor = (path: string): Language | undefined =>
  LANGUAGES.get(path.slice(path.lastIndexOf(".")).toLowerCase());
