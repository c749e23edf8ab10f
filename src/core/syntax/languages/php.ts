import type { SgNode } from "@ast-grep/napi";
import type { Imported, Language } from "../model.ts";

const nameIn = (node: SgNode): SgNode | null => node.find({ rule: { kind: "name" } });

function used(text: string): Imported[] {
  const [, group = "", list = ""] = /^use\s+(?:(?:function|const)\s+)?(?:([\w\\]+)\{)?(.*)/s.exec(text) ?? [];
  return [...list.matchAll(/([\w\\]+)(?:\s+as\s+(\w+))?/g)].map(([, path, alias]) => {
    const parts = `${group}${path}`.split("\\");
    const name = parts.pop();
    return { module: parts.join("\\"), name, alias: alias ?? name };
  });
}

export const php: Language = {
  family: "php",
  grammar: "php",
  definitions: {
    class_declaration: "class",
    trait_declaration: "class",
    interface_declaration: "interface",
    enum_declaration: "enum",
    enum_case: "field",
    function_definition: "function",
    method_declaration: "method",
    const_element: (node) => ({ kind: "value", names: [nameIn(node)] }),
    property_element: (node) => ({ kind: "field", names: [nameIn(node)] }),
    property_promotion_parameter: (node) => ({
      kind: "field",
      names: [nameIn(node.field("name") ?? node)],
      isHoisted: true,
    }),
  },
  imports: { namespace_use_declaration: used },
  comments: ["comment"],
  strings: ["string_content", "nowdoc_string", "escape_sequence", "text"],
  separators: ["?->", "->", "::", "\\"],
  keywords:
    "$this abstract array as break case catch class const continue default echo else elseif extends false final finally fn for foreach function if implements instanceof interface match namespace new null parent php private protected public readonly return self static switch throw trait true try use while",
  isExported: (head) => !/\b(?:private|protected)\b/.test(head),
};
