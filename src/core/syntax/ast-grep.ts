import * as native from "#native";
import { unpacked } from "../base/native.ts";
import { once } from "../base/once.ts";

type AstGrep = typeof import("@ast-grep/napi");

/** Those that ast-grep lacks, by the name in their symbol. */
const GRAMMARS = {
  python: native.pythonGrammar,
  go: native.goGrammar,
  rust: native.rustGrammar,
  java: native.javaGrammar,
  c: native.cGrammar,
  cpp: native.cppGrammar,
  c_sharp: native.csharpGrammar,
  ruby: native.rubyGrammar,
  php: native.phpGrammar,
};

const addon = once((): AstGrep => {
  const module = { exports: {} as AstGrep };
  process.dlopen(module, unpacked(native.astGrep));
  return module.exports;
});

// All at once, since it takes only the first registration. They are only mapped: a grammar's tables are read on use.
const register = once((): void => {
  const languages = Object.entries(GRAMMARS).map(([name, grammar]) => [
    name,
    { libraryPath: unpacked(grammar), extensions: [], languageSymbol: `tree_sitter_${name}`, expandoChar: "µ" },
  ]);
  addon().registerDynamicLanguage(Object.fromEntries(languages));
});

/** ast-grep, ready to parse with this grammar. */
export function astGrepFor(grammar: string): AstGrep {
  if (grammar in GRAMMARS) register();
  return addon();
}

/** False where the libraries cannot be unpacked, as in a sandbox whose cache is read-only. */
export const canParse = once((): boolean => {
  try {
    register();
    return true;
  } catch {
    return false;
  }
});
