import type { NapiConfig } from "@ast-grep/napi";
import { astGrepFor } from "../../../core/syntax/ast-grep.ts";
import { excerpt, introduced } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { languageOf } from "../languages.ts";
import type { Checker } from "../model.ts";

export const astGrep: Checker<OptionsOf<"ast-grep">> = async ({ options }, own) => {
  const languageFor = (path: string): string | undefined => options.language ?? languageOf(path);
  const parsable = own.filter(({ path, exists }) => exists && languageFor(path));
  if (parsable.length === 0) return [];
  const patterns = options.pattern.length > 0 && { any: options.pattern.map((pattern) => ({ pattern })) };
  const config = {
    rule: { all: [patterns, options.rule].filter(Boolean) },
    constraints: options.constraints,
  } as NapiConfig;
  return introduced(parsable, (text, path) =>
    astGrepFor(languageFor(path) as string)
      .parse(languageFor(path) as string, text)
      .root()
      .findAll(config)
      .map((node) => {
        // A large node is known by its first line, so that an edit inside it does not make it new.
        const start = node.text().split("\n", 1)[0] ?? "";
        return {
          key: start.replace(/\s+/g, ""),
          like: { match: "", around: node.text().slice(0, 400) },
          line: node.range().start.line + 1,
          detail: `has ${excerpt(start)}`,
        };
      }),
  );
};
