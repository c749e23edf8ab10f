import type { Kind, Language, Reader } from "../model.ts";

/** `class Outer::Name`. */
const scoped =
  (kind: Kind): Reader =>
  (node) => {
    const name = node.field("name");
    return { kind, names: [name?.field("name") ?? name], owner: name?.field("scope")?.text().split("::").at(-1) };
  };

export const ruby: Language = {
  family: "ruby",
  grammar: "ruby",
  definitions: {
    class: scoped("class"),
    module: scoped("module"),
    method: "method",
    singleton_method: "method",
    alias: "method",
    assignment: (node) => ({ kind: "value", names: [node.field("left")] }),
    argument_list: (node) => ({ kind: "field", names: node.namedChildren() }),
  },
  imports: {
    call: (text) => {
      const [, relative, module] = /^require(_relative)?[\s(]*["']([^"']+)/.exec(text) ?? [];
      return module ? [{ module: relative ? `./${module}` : module, name: "*" }] : [];
    },
  },
  only: {
    assignment: { has: { field: "left", kind: "constant" } },
    argument_list: { regex: "^\\(?:", follows: { regex: "^attr_(reader|writer|accessor)$" } },
    call: { has: { field: "method", regex: "^require(_relative)?$" } },
  },
  comments: ["comment"],
  strings: ["string_content", "heredoc_content", "escape_sequence"],
  separators: ["&.", "::", "."],
  keywords:
    "and begin break case class def do else elsif end ensure false for if in module next nil not or rescue return self super then true unless until when while yield",
  isExported: (head) => !/\bprivate\b/.test(head),
};
