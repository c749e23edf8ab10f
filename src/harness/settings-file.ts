import { stripComments } from "jsonc-parser";
import { Failure } from "../core/base/failure.ts";
import { type FileEdit, readExactly } from "./file-edit.ts";
import { insertInto, type JsonPath, parseStrictly, removeAt, replaceAt, textAt } from "./json-text.ts";

/**
 * What a file held before an install that an uninstall could not tell afterwards. Chiefly, the text of each
 * container that was there but empty: an uninstall puts these back, and removes any other that it empties.
 */
export type Before = Record<string, string>;

const BLANK_FILE = "blank file";

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const label = (path: JsonPath): string =>
  path
    .map((step) => (typeof step === "number" ? "[]" : `.${step}`))
    .join("")
    .slice(1);

/** A user's JSON settings, edited in memory until `edit` hands the result over. */
export class SettingsFile {
  private readonly before: string | undefined;
  private readonly changes: string[] = [];
  private text: string | undefined;
  private root: unknown;

  constructor(
    readonly path: string,
    private readonly reader: string,
    readonly original: Before = {},
    private readonly allowsComments = false,
  ) {
    this.before = readExactly(path);
    this.update(this.before);
    if (this.root !== undefined && !isObject(this.root)) throw this.misshapen([], "an object");
  }

  get(path: JsonPath): unknown {
    const step = (value: unknown, key: string | number): unknown =>
      typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    return path.reduce(step, this.root);
  }

  list(path: JsonPath): unknown[] {
    const value = this.get(path);
    return Array.isArray(value) ? value : [];
  }

  set(path: JsonPath, value: unknown): void {
    const current = this.get(path);
    if (Bun.deepEquals(current, value)) return;
    this.changes.push(`set ${label(path)} to ${JSON.stringify(value)}`);
    if (current === undefined) this.insert(path.slice(0, -1), String(path.at(-1)), value);
    else this.update(replaceAt(this.text ?? "", path, JSON.stringify(value)));
  }

  append(path: JsonPath, value: unknown): void {
    this.changes.push(`add to ${label(path)}: ${JSON.stringify(value)}`);
    this.insert(path, undefined, value);
  }

  remove(path: JsonPath): void {
    const change = `remove Rutter from ${label(path.slice(0, -1))}`;
    if (!this.changes.includes(change)) this.changes.push(change);
    this.prune(path);
  }

  edit(): FileEdit {
    return { path: this.path, before: this.before, after: this.text, changes: this.changes };
  }

  private update(text: string | undefined): void {
    this.text = text;
    this.root = text?.trim()
      ? parseStrictly(this.allowsComments ? stripComments(text, " ") : text, this.path, this.reader)
      : undefined;
  }

  private misshapen(path: JsonPath, shape: string): Failure {
    const what = label(path) || "the whole file";
    return new Failure("malformed_settings", `In ${this.path}, ${what} must be ${shape}. Correct it, then try again.`);
  }

  private insert(path: JsonPath, key: string | undefined, value: unknown): void {
    const container = this.get(path);
    if (container === undefined) {
      const created = key === undefined ? [value] : { [key]: value };
      delete this.original[JSON.stringify(path)];
      if (path.length > 0) this.insert(path.slice(0, -1), String(path.at(-1)), created);
      else {
        if (this.text !== undefined) this.original[BLANK_FILE] = this.text;
        this.update(`${JSON.stringify(created, null, 2)}\n`);
      }
      return;
    }
    if (key === undefined ? !Array.isArray(container) : !isObject(container)) {
      throw this.misshapen(path, key === undefined ? "a list" : "an object");
    }
    const text = this.text ?? "";
    if (Object.keys(container as object).length === 0) this.original[JSON.stringify(path)] = textAt(text, path);
    this.update(insertInto(text, path, key, value));
  }

  private prune(path: JsonPath): void {
    const parent = path.slice(0, -1);
    this.update(removeAt(this.text ?? "", path));
    if (Object.keys(this.get(parent) as object).length > 0) return;
    const whenEmpty = this.original[JSON.stringify(parent)];
    if (whenEmpty !== undefined) this.update(replaceAt(this.text ?? "", parent, whenEmpty));
    else if (parent.length > 0) this.prune(parent);
    else this.update(this.original[BLANK_FILE]);
  }
}
