import type { SgNode } from "@ast-grep/napi";
import type { Found, Imported, Language } from "../model.ts";

function implemented(node: SgNode): Found {
  const type = node.field("type");
  return { kind: "extension", names: [type?.find({ rule: { kind: "type_identifier" } }) ?? type], isUse: true };
}

/** Flattens `use a::{b, c::{d as e, *}}`. */
function used(text: string): Imported[] {
  const found: Imported[] = [];
  const open: string[] = [];
  const tree = text.replace(/\/\/.*/g, "").replace(/^.*?\buse\b/s, "");
  for (const [token, path = "", brace, alias] of tree.matchAll(/\}|\{|([\w:*]+)(?:(\{)|\s+as\s+(\w+))?/g)) {
    if (token === "}") open.pop();
    else if (brace || token === "{") open.push(path);
    else {
      const parts = `${open.join("")}${path}`.replace(/::self$/, "").split("::");
      const name = parts.pop();
      found.push({ module: parts.join("::"), name, alias: name === "*" ? undefined : (alias ?? name) });
    }
  }
  return found;
}

export const rust: Language = {
  family: "rust",
  grammar: "rust",
  definitions: {
    function_item: "function",
    function_signature_item: "function",
    struct_item: "class",
    union_item: "class",
    enum_item: "enum",
    enum_variant: "field",
    field_declaration: "field",
    trait_item: "interface",
    type_item: "type",
    associated_type: "type",
    impl_item: implemented,
    mod_item: "module",
    const_item: "value",
    static_item: "value",
    macro_definition: "macro",
  },
  imports: { use_declaration: used },
  comments: ["line_comment", "block_comment"],
  decorators: ["attribute_item"],
  strings: ["string_literal", "raw_string_literal", "char_literal"],
  separators: ["::", "."],
  keywords:
    "Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self static struct super trait true type unsafe use where while",
  isExported: (head, _name, parent) =>
    /\bpub\b/.test(head) || ((parent?.kind === "interface" || parent?.kind === "enum") && parent.isExported),
};
