import type { SgNode } from "@ast-grep/napi";
import type { Found, Language } from "../model.ts";

const fields = (node: SgNode): Found => ({
  kind: "field",
  names: node.fieldChildren("declarator").map((one) => one?.field("name")),
});

export const java: Language = {
  family: "java",
  grammar: "java",
  definitions: {
    class_declaration: "class",
    record_declaration: "class",
    interface_declaration: "interface",
    annotation_type_declaration: "interface",
    annotation_type_element_declaration: "method",
    enum_declaration: "enum",
    enum_constant: "field",
    method_declaration: "method",
    constructor_declaration: "method",
    field_declaration: fields,
    constant_declaration: fields,
  },
  imports: {
    import_declaration: (text) => {
      const [, module, name] = /([\w.]+)\.(\w+|\*)\s*;/.exec(text) ?? [];
      return module ? [{ module, name, alias: name === "*" ? undefined : name }] : [];
    },
  },
  comments: ["line_comment", "block_comment"],
  strings: ["string_literal", "character_literal"],
  separators: ["::", "."],
  keywords:
    "abstract assert boolean break byte case catch char class continue default do double else enum extends false final finally float for if implements import instanceof int interface long new null package private protected public return short static super switch synchronized this throw throws true try var void volatile while",
  isExported: (head, _name, parent) =>
    /\b(?:public|protected)\b/.test(head) || (parent?.kind === "interface" && parent.isExported),
};
