// Edits that leave every other character of a JSON text as it was, so that removing an entry exactly undoes
// adding it. jsonc-parser's own `modify` would reformat the lines around an edit.
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Failure, messageOf } from "../core/base/failure.ts";

export type JsonPath = (string | number)[];

const endOf = (node: Node): number => node.offset + node.length;

/** A space in place of a byte order mark keeps the offsets. */
const parsable = (text: string): string => text.replace(/^\ufeff/, " ");

export function parseStrictly(text: string, path: string, reader: string): unknown {
  try {
    return JSON.parse(parsable(text));
  } catch (error) {
    const errors: ParseError[] = [];
    parseTree(parsable(text), errors, { disallowComments: true });
    const [first] = errors;
    const name =
      first &&
      printParseErrorCode(first.error)
        .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
        .toLowerCase();
    const isStrayComma =
      first && text.slice(0, first.offset).trimEnd().endsWith(",") && /[\]}]/.test(text[first.offset] ?? "");
    const cause = isStrayComma
      ? "a trailing comma"
      : name?.includes("comment")
        ? "a comment"
        : (name ?? messageOf(error));
    const line = text.slice(0, first?.offset).split("\n").length;
    throw new Failure(
      "malformed_settings",
      `${path} is not valid JSON (line ${line}: ${cause}), so ${reader} does not load it either. Correct it, then try again.`,
    );
  }
}

function nodeAt(text: string, path: JsonPath): Node {
  let node = parseTree(parsable(text));
  for (const step of path) {
    // Of two equal keys the last counts, as it does for the harness.
    node =
      typeof step === "number"
        ? node?.children?.[step]
        : node?.children?.findLast((property) => property.children?.[0]?.value === step)?.children?.[1];
  }
  if (!node) throw new Error(`There is nothing at ${path.join(".")}`);
  return node;
}

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function textAt(text: string, path: JsonPath): string {
  const node = nodeAt(text, path);
  return text.slice(node.offset, endOf(node));
}

export function replaceAt(text: string, path: JsonPath, json: string): string {
  const node = nodeAt(text, path);
  return splice(text, node.offset, endOf(node), json);
}

/** Adds a last item to an array, or with a key to an object, laid out as its neighbours are. */
export function insertInto(text: string, path: JsonPath, key: string | undefined, value: unknown): string {
  const container = nodeAt(text, path);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /\n([ \t]+)\S/.exec(text)?.[1] ?? "  ";
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const onItsOwnLines = (indent: string): string =>
    `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", eol + indent);

  const [first] = container.children ?? [];
  const last = container.children?.at(-1);
  if (!first || !last) {
    const indent = indentAt(container.offset);
    return splice(text, container.offset + 1, endOf(container) - 1, onItsOwnLines(indent + step) + eol + indent);
  }
  const isOneLine = !text.slice(container.offset, first.offset).includes("\n");
  const entry = isOneLine ? ` ${label}${JSON.stringify(value)}` : onItsOwnLines(indentAt(last.offset));
  return splice(text, endOf(last), endOf(last), `,${entry}`);
}

export function removeAt(text: string, path: JsonPath): string {
  const value = nodeAt(text, path);
  const entry = value.parent?.type === "property" ? value.parent : value;
  const container = entry.parent as Node;
  const siblings = container.children ?? [];
  const [previous, next] = [siblings[siblings.indexOf(entry) - 1], siblings[siblings.indexOf(entry) + 1]];
  if (previous) return splice(text, endOf(previous), endOf(entry), "");
  if (next) return splice(text, entry.offset, next.offset, "");
  return splice(text, container.offset + 1, endOf(container) - 1, "");
}
