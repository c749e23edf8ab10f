import type { SgNode } from "@ast-grep/napi";
import type { Found, Imported, Language } from "../model.ts";

function assigned(node: SgNode, isLocal: boolean): Found | undefined {
  const left = node.field("left");
  if (!isLocal) return { kind: "value", names: left?.is("pattern_list") ? left.namedChildren() : [left] };
  const isOwn = left?.field("object")?.text() === "self";
  return isOwn ? { kind: "field", names: [left?.field("attribute")], isHoisted: true } : undefined;
}

function routine(node: SgNode): Found {
  const above = node.prev();
  const isOverload = above?.is("decorator") && /\boverload$/.test(above.text());
  return { kind: isOverload ? "declaration" : "function", names: [node.field("name")] };
}

const listed = (text: string): { name: string; alias: string | undefined }[] =>
  [...text.replace(/#.*/g, "").matchAll(/([\p{L}\w.*]+)(?:\s+as\s+(\w+))?/gu)].map(([, name = "", alias]) => ({
    name,
    alias,
  }));

function importedFrom(text: string): Imported[] {
  const [, module = "", names = ""] = /^from\s*(\S+)\s+import\b(.*)/s.exec(text) ?? [];
  return listed(names).map(({ name, alias }) =>
    name === "*" ? { module, name } : { module, name, alias: alias ?? name },
  );
}

export const python: Language = {
  family: "python",
  grammar: "python",
  definitions: { function_definition: routine, class_definition: "class", assignment: assigned },
  imports: {
    import_statement: (text) =>
      listed(text.slice(6)).map(({ name, alias }) => ({ module: name, alias: alias ?? name })),
    import_from_statement: importedFrom,
  },
  comments: ["comment"],
  decorators: ["decorator"],
  strings: ["string_start", "string_content"],
  separators: ["."],
  keywords:
    "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return self try while with yield",
  isExported: (_head, name) => !name.startsWith("_") || name.endsWith("__"),
};
