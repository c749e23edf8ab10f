import type { SgNode } from "@ast-grep/napi";
import type { Found, Kind, Language } from "../model.ts";

const TYPES: Record<string, Kind> = { struct_type: "class", interface_type: "interface" };

const values = (node: SgNode, isLocal: boolean): Found | undefined =>
  isLocal ? undefined : { kind: "value", names: node.fieldChildren("name") };

function fields(node: SgNode): Found {
  const names = node.fieldChildren("name");
  if (names.length > 0) return { kind: "field", names };
  return { kind: "field", names: [node.find({ rule: { kind: "type_identifier" } })], isUse: true };
}

export const go: Language = {
  family: "go",
  grammar: "go",
  definitions: {
    function_declaration: "function",
    method_declaration: (node) => ({
      kind: "method",
      names: [node.field("name")],
      owner: /([\p{L}\w]+)(?:\[.*\])?[\s,]*\)$/u.exec(node.field("receiver")?.text() ?? "")?.[1],
    }),
    method_elem: "method",
    type_spec: (node) => ({ kind: TYPES[String(node.field("type")?.kind())] ?? "type", names: [node.field("name")] }),
    type_alias: "type",
    field_declaration: fields,
    const_spec: values,
    var_spec: values,
    func_literal: "scope",
  },
  imports: {
    import_spec: (text) => {
      const [, alias, module = ""] = /^([\w.]+)?\s*["`]([^"`]*)/.exec(text) ?? [];
      if (alias === ".") return [{ module, name: "*" }];
      return [{ module, alias: alias ?? /(\w+)(?:[./]v\d+)?$/.exec(module)?.[1] }];
    },
  },
  comments: ["comment"],
  strings: ["interpreted_string_literal", "raw_string_literal", "rune_literal"],
  separators: ["."],
  keywords:
    "break case chan const continue default defer else fallthrough false for func go goto if import interface map nil package range return select struct switch true type var",
  isExported: (_head, name) => /^\p{Lu}/u.test(name),
};
