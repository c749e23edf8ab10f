import type { SgNode } from "@ast-grep/napi";
import type { Found, Imported, Language } from "../model.ts";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const IMPORT_CALL = /^(?:await import|require)\([^)]*\)$/;
const HOLDS_IMPORT = { regex: "^[^=]+=\\s*\\(?(await import|require)\\(" };
const HOLDS_FUNCTION = { has: { field: "value", any: FUNCTIONS.map((kind) => ({ kind })) } };

function variable(node: SgNode, isLocal: boolean, otherwise: "value" | "field"): Found | undefined {
  const value = String(node.field("value")?.kind());
  const kind = FUNCTIONS.includes(value) ? "function" : value === "class" ? "class" : otherwise;
  if (isLocal && kind === "value") return undefined;
  if (value.endsWith("_expression") && IMPORT_CALL.test(node.field("value")?.text() ?? "")) return undefined;
  const name = node.field("name");
  if (!name?.is("object_pattern")) return { kind, names: [name] };
  return { kind, names: name.findAll({ rule: { kind: "shorthand_property_identifier_pattern" } }) };
}

/** `exports.name = …` and `Type.prototype.name = …`. */
function assigned(node: SgNode, isLocal: boolean): Found | undefined {
  const left = node.field("left");
  if (isLocal && !/^this\.|\b(?:prototype|exports)\b/.test(left?.text() ?? "")) return undefined;
  const owner = left
    ?.field("object")
    ?.text()
    .replace(/\.prototype$/, "");
  const isOwned = owner !== undefined && /^(?!exports$|module$|this$)[\w$]+$/.test(owner);
  const name = left?.text() === "module.exports" ? node.field("right")?.field("name") : left?.field("property");
  return { kind: "function", names: [name], owner: isOwned ? owner : undefined };
}

function bindings(clause: string, module: string, whole: string | undefined): Imported[] {
  const [, outside = "", inside = ""] = /^([^{]*)(?:\{([^}]*))?/.exec(clause.replace(/\/\/.*|\/\*.*?\*\//g, "")) ?? [];
  const found: Imported[] = [];
  for (const [, star, alias] of outside.matchAll(/(\*)(?:\s*as\s+([\w$]+))?/g)) {
    found.push(alias ? { module, alias } : { module, name: star });
  }
  const first = /^\s*(?:type\s+)?(?!type\s*$)([\w$]+)\s*(?:,|$)/.exec(outside)?.[1];
  if (first) found.push({ module, name: whole, alias: first });
  for (const [, name, alias] of inside.matchAll(/(?:type\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?/g)) {
    found.push({ module, name, alias: alias ?? name });
  }
  return found.length > 0 ? found : [{ module }];
}

function imported(text: string): Imported[] {
  const [, clause = "", module] =
    /^(?:import|export)([^"']*?)(?:\bfrom\s*|=\s*require\()?["']([^"']*)/.exec(text) ?? [];
  return module ? bindings(clause, module, "default") : [];
}

const required = (text: string): Imported[] =>
  [...text.matchAll(/(?:^\w+|(?<=\)),)([^=]+)=\s*\(?(?:await import|require)\(\s*["']([^"']+)/g)].flatMap(
    ([, clause = "", module = ""]) => bindings(clause, module, undefined),
  );

export const typescript: Language = {
  family: "script",
  grammar: "typescript",
  definitions: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_signature: "declaration",
    class_declaration: "class",
    abstract_class_declaration: "class",
    class: "class",
    interface_declaration: "interface",
    type_alias_declaration: "type",
    enum_declaration: "enum",
    enum_body: (node) => ({ kind: "field", names: node.namedChildren().map((one) => one.field("name") ?? one) }),
    internal_module: "module",
    method_definition: "method",
    method_signature: "method",
    abstract_method_signature: "method",
    property_signature: "field",
    public_field_definition: (node) => variable(node, false, "field"),
    variable_declarator: (node, isLocal) => variable(node, isLocal, "value"),
    required_parameter: (node) => ({ kind: "field", names: [node.field("pattern")], isHoisted: true }),
    pair: (node, isLocal) => (isLocal ? undefined : { kind: "method", names: [node.field("key")] }),
    assignment_expression: assigned,
    arrow_function: "scope",
    function_expression: "scope",
    for_statement: "scope",
  },
  imports: {
    import_statement: imported,
    export_statement: imported,
    call_expression: (text) => {
      const module = /^\w+\(\s*["']([^"']+)/.exec(text)?.[1];
      return module ? [{ module }] : [];
    },
    lexical_declaration: required,
    variable_declaration: required,
  },
  only: {
    class: { not: { inside: { kind: "variable_declarator" } } },
    pair: HOLDS_FUNCTION,
    assignment_expression: { has: { ...HOLDS_FUNCTION.has, field: "right" } },
    required_parameter: { regex: "^(public|private|protected|readonly)\\s" },
    export_statement: { has: { field: "source", kind: "string" } },
    call_expression: { has: { field: "function", regex: "^(import|require)$" } },
    lexical_declaration: HOLDS_IMPORT,
    variable_declaration: HOLDS_IMPORT,
  },
  // With no semicolon before them, a call signature's type parameters are read as the last line's type arguments.
  unparsable: /^([ \t]+)<(?:\r?\n(?:\1[ \t].*\r?\n){1,50}\1|[A-Z].{0,300}?)>(?=\()/gm,
  comments: ["comment"],
  decorators: ["decorator"],
  strings: ["string_fragment", "escape_sequence", "regex"],
  separators: ["?.", "!.", "."],
  keywords:
    "abstract any as async await bigint boolean break case catch class const continue declare default delete do else enum export extends false finally for from function if implements import in instanceof interface keyof let never new null number object of private protected public readonly return satisfies static string super switch symbol this throw true try type typeof undefined unknown var void while yield",
  isExported: (head, name, parent) =>
    parent && parent.kind !== "module"
      ? parent.isExported && !/\b(?:private|protected)\b/.test(head) && !name.startsWith("#")
      : /\bexports?\b/.test(head),
};

export const tsx: Language = { ...typescript, grammar: "tsx", strings: [...typescript.strings, "jsx_text"] };
