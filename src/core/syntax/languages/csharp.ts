import type { SgNode } from "@ast-grep/napi";
import type { Found, Language } from "../model.ts";

const fields = (node: SgNode): Found => ({
  kind: "field",
  names: (node.namedChildren().at(-1)?.namedChildren().slice(1) ?? []).map((one) => one.field("name")),
});

export const csharp: Language = {
  family: "csharp",
  grammar: "c_sharp",
  definitions: {
    class_declaration: "class",
    struct_declaration: "class",
    record_declaration: "class",
    interface_declaration: "interface",
    enum_declaration: "enum",
    enum_member_declaration: "field",
    delegate_declaration: "type",
    method_declaration: "method",
    constructor_declaration: "method",
    local_function_statement: "function",
    property_declaration: "field",
    event_declaration: "field",
    field_declaration: fields,
    event_field_declaration: fields,
  },
  imports: {
    using_directive: (text) => {
      const [, alias, module] = /(?:(\w+)\s*=\s*)?([\w.]+)\s*[;<]/.exec(text) ?? [];
      return module ? [alias ? { module, alias } : { module, name: "*" }] : [];
    },
  },
  comments: ["comment"],
  strings: ["string_literal", "verbatim_string_literal", "raw_string_literal", "string_content", "character_literal"],
  separators: ["?.", "!.", "."],
  keywords:
    "abstract as async await base bool break case catch class const continue default do else enum false finally for foreach get if in int interface internal is namespace new null out override private protected public readonly ref return sealed set static string struct switch this throw true try typeof using var virtual void while",
  isExported: (head, _name, parent) =>
    /\b(?:public|protected)\b/.test(head) || (parent?.kind === "interface" && parent.isExported),
};
