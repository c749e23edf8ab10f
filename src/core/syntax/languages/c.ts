import type { SgNode } from "@ast-grep/napi";
import type { Found, Kind, Language, Reader } from "../model.ts";

/** The name lies at the bottom of its declarators: `*(*name[2])(int)`. */
function declared(outer: SgNode | null): { name: SgNode | null; owner?: string; isFunction: boolean } {
  let [name, isFunction] = [outer, false];
  let owner: string | undefined;
  while (name) {
    const kind = String(name.kind());
    if (kind === "qualified_identifier") owner = name.field("scope")?.text().replace(/<.*/s, "");
    else if (kind === "function_declarator") isFunction = true;
    else if (kind === "parenthesized_declarator") isFunction = false;
    else if (!kind.endsWith("_declarator") && !kind.startsWith("template_")) break;
    name = name.field("declarator") ?? name.field("name") ?? name.namedChildren().at(-1) ?? null;
  }
  return { name, owner, isFunction };
}

const declaring =
  (plain: Kind, routine: Kind): Reader =>
  (node, isLocal): Found | undefined => {
    if (isLocal && plain === "value") return undefined;
    const all = node.fieldChildren("declarator").map(declared);
    return { kind: all[0]?.isFunction ? routine : plain, names: all.map(({ name }) => name), owner: all[0]?.owner };
  };

const typeNamed =
  (kind: Kind): Reader =>
  (node) => ({ kind, names: [declared(node.field("name")).name] });

const WITH_BODY = { has: { field: "body", regex: "^\\{" } };

export const c: Language = {
  family: "c",
  grammar: "c",
  definitions: {
    function_definition: (node) => {
      const { name, owner, isFunction } = declared(node.field("declarator"));
      return isFunction ? { kind: "function", names: [name], owner } : undefined;
    },
    declaration: declaring("value", "declaration"),
    field_declaration: declaring("field", "declaration"),
    type_definition: declaring("type", "type"),
    struct_specifier: typeNamed("class"),
    union_specifier: typeNamed("class"),
    enum_specifier: typeNamed("enum"),
    enumerator: "value",
    preproc_def: "value",
    preproc_function_def: "macro",
  },
  imports: {
    preproc_include: (text) => {
      const module = /["<]([^">]+)/.exec(text)?.[1];
      return module ? [{ module, name: "*" }] : [];
    },
  },
  // Macros that mark what a library exports, or what a lock guards.
  unparsable:
    /(?<=\b(?:class|struct) )[A-Z]+_[A-Z_]+(?= +\w+\s*(?:final|[:{]))|\b(?<!define )(?:(?:PT_)?GUARDED_BY|[A-Z_]*LOCKS_[A-Z]+)\([^()\n]*\)/g,
  only: { struct_specifier: WITH_BODY, union_specifier: WITH_BODY, enum_specifier: WITH_BODY },
  comments: ["comment"],
  strings: ["string_literal", "char_literal", "system_lib_string"],
  separators: ["->", "::", "."],
  keywords:
    "break case char const continue default define do double else endif enum extern float for goto if ifdef ifndef include inline int long return short signed sizeof static struct switch typedef union unsigned void volatile while",
  isExported: (head, _name, parent) => parent?.kind === "class" || !/\bstatic\b/.test(head),
};

export const cpp: Language = {
  ...c,
  grammar: "cpp",
  definitions: {
    ...c.definitions,
    class_specifier: typeNamed("class"),
    namespace_definition: "module",
    alias_declaration: "type",
    concept_definition: "type",
    lambda_expression: "scope",
  },
  only: { ...c.only, class_specifier: WITH_BODY },
  decorators: ["template_parameter_list"],
  strings: [...c.strings, "raw_string_literal"],
  keywords: `${c.keywords} auto bool catch class constexpr delete false namespace new noexcept nullptr operator override private protected public template this throw true try typename using virtual`,
};
