import type { Rule, SgNode } from "@ast-grep/napi";

/** An extension, such as Rust's `impl`, holds members of a type defined elsewhere. A declaration is a prototype. */
export type Kind =
  | "function"
  | "method"
  | "class"
  | "interface"
  | "enum"
  | "type"
  | "module"
  | "extension"
  | "macro"
  | "declaration"
  | "field"
  | "value";

/** Lines count from 1, and offsets are indexes into the text. */
export interface Definition {
  name: string;
  kind: Kind;
  /** The class, receiver, module or object that it is a member of. */
  owner: string | undefined;
  /** The definition that it stands in. */
  parent: Definition | undefined;
  /** Of its name. */
  line: number;
  /** With the comments and decorators above it. */
  firstLine: number;
  lastLine: number;
  start: number;
  nameAt: number;
  end: number;
  isExported: boolean;
  /** It stands in a function's body. */
  isLocal: boolean;
  /** Its name also refers to a type, as that of an extension or of an embedded field does. */
  isUse: boolean;
}

export interface Reference {
  name: string;
  line: number;
  at: number;
  /** What it is selected from, with dots for every separator and no arguments: `a.b()`. `?` for another expression. */
  qualifier: string | undefined;
  isCall: boolean;
  within: Definition | undefined;
}

export interface Imported {
  /** As written. */
  module: string;
  /** What is taken from the module. Undefined for the module itself, and `*` for all that it holds. */
  name?: string;
  /** What this file calls it. */
  alias?: string;
}

export interface Import extends Imported {
  line: number;
  start: number;
  end: number;
}

/** What a node defines. A `scope` has no name, and only makes what it holds local. */
export interface Found {
  kind: Kind | "scope";
  names: (SgNode | null | undefined)[];
  owner?: string;
  /** It belongs to the class around the function that it stands in, as `self.x = 1` does. */
  isHoisted?: boolean;
  isUse?: boolean;
}

/** A kind alone is for a node with a `name` field. `isLocal` lets a reader skip a local variable unread. */
export type Reader = Kind | "scope" | ((node: SgNode, isLocal: boolean) => Found | undefined);

export interface Language {
  /** Languages that can refer to each other's definitions have one family. */
  family: "script" | "python" | "go" | "rust" | "java" | "c" | "csharp" | "ruby" | "php";
  grammar: string;
  /** By the kind of node. */
  definitions: Record<string, Reader>;
  imports: Record<string, (text: string) => Imported[]>;
  /** Narrows a common kind of node natively, which is cheaper than reading each. */
  only?: Record<string, Rule>;
  /** What the grammar would misread, which is blanked before the parse. */
  unparsable?: RegExp;
  comments: string[];
  /** Nodes that, like comments, belong to the definition below them. */
  decorators?: string[];
  /** Nodes that hold text and no code. */
  strings: string[];
  /** What selects a member. */
  separators: string[];
  keywords: string;
  /** `head` runs from the start of the definition's first line of code to its name. */
  isExported(head: string, name: string, parent: Definition | undefined): boolean;
}

export const isRoutine = ({ kind }: { kind: string }): boolean => kind === "function" || kind === "method";

export const isType = ({ kind }: { kind: string }): boolean =>
  kind === "class" || kind === "interface" || kind === "enum" || kind === "type";

export const fullName = ({ owner, name }: Pick<Definition, "owner" | "name">): string =>
  owner ? `${owner}.${name}` : name;
