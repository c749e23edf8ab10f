import type { NapiConfig } from "@ast-grep/napi";
import { astGrep as addon, goGrammar, pythonGrammar, rustGrammar } from "#native";
import { unpacked } from "../../../core/base/native.ts";
import { once } from "../../../core/base/once.ts";
import { excerpt, introduced } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { languageOf } from "../languages.ts";
import type { Checker } from "../model.ts";

type AstGrep = typeof import("@ast-grep/napi");

const GRAMMARS = { python: pythonGrammar, go: goGrammar, rust: rustGrammar };

function load(): AstGrep {
  const module = { exports: {} as AstGrep };
  process.dlopen(module, unpacked(addon));
  // All at once, since it takes only the first registration.
  const languages = Object.entries(GRAMMARS).map(([name, grammar]) => [
    name,
    { libraryPath: unpacked(grammar), extensions: [], languageSymbol: `tree_sitter_${name}`, expandoChar: "µ" },
  ]);
  module.exports.registerDynamicLanguage(Object.fromEntries(languages));
  return module.exports;
}

const loaded = once(load);

export const astGrep: Checker<OptionsOf<"ast-grep">> = async ({ options }, own) => {
  const languageFor = (path: string): string | undefined => options.language ?? languageOf(path);
  const parsable = own.filter(({ path, exists }) => exists && languageFor(path));
  if (parsable.length === 0) return [];
  const { parse } = loaded();
  const patterns = options.pattern.length > 0 && { any: options.pattern.map((pattern) => ({ pattern })) };
  const config = {
    rule: { all: [patterns, options.rule].filter(Boolean) },
    constraints: options.constraints,
  } as NapiConfig;
  return introduced(parsable, (text, path) =>
    parse(languageFor(path) as string, text)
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
