// Turns words into the arguments that a program would get. Globs stay as they are.
import { expandBraces } from "./braces.ts";
import type { Source } from "./effects.ts";
import { PastLimit, type Stream, UNKNOWN } from "./effects.ts";
import { nameOf } from "./paths.ts";
import type { ShellState } from "./scope.ts";
import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "./syntax.ts";

const BRACE_LIMIT = 4096;

export type RunScript = (script: ParsedScript, scope: ShellState) => Stream;

/** `${name%pattern}` and `${name#pattern}`, for patterns with at most one star at an end. */
function trimmed(value: string, operator: string, pattern: string): string {
  const literal = pattern.replaceAll("*", "");
  const fromStart = operator.startsWith("#");
  if (pattern === literal) {
    if (fromStart) return value.startsWith(literal) ? value.slice(literal.length) : value;
    return value.endsWith(literal) ? value.slice(0, value.length - literal.length) : value;
  }
  const at = fromStart === (operator.length === 2) ? value.lastIndexOf(literal) : value.indexOf(literal);
  if (at < 0) return value;
  return fromStart ? value.slice(at + literal.length) : value.slice(0, at);
}

/** Not so for its length, for a word in its place, for its first or last few characters, or for what precedes a `=`. */
function givesValue({ prefix, operation, text }: ParameterExpansionPart): boolean {
  if (operation?.type === "Default") return !operation.operator.endsWith("+");
  return !text.startsWith("${#") && !(prefix && /[*@]\}$/.test(text)) && !/(?::0?:[1-8]|: -[1-8]|%%=\*)\}$/.test(text);
}

export class Expander {
  private drawn: Source[] = [];

  constructor(
    private readonly scope: ShellState,
    private readonly runScript: RunScript,
  ) {}

  /** Where the words have come from since this was last asked. */
  takeSources(): Source[] {
    return this.drawn.splice(0);
  }

  /** As in an assignment: one value, not split. */
  text(word: Word): string {
    return this.fields(word, false).join(" ");
  }

  /** The inside of double quotes or of a heredoc. */
  quoted(parts: readonly WordPart[]): string {
    let text = "";
    for (const part of parts) text += this.valuesOf(part).join(" ");
    return this.scope.trace.spend(text);
  }

  fields(word: Word, split = true): string[] {
    if (!word.parts) return [this.withHome(word, word.value)];
    const finished: string[] = [];
    /** The field being built: several after a brace expansion, and none before any text. */
    let open: string[] = [];
    const add = (texts: string[]): void => {
      open = (open.length > 0 ? open : [""]).flatMap((start) =>
        texts.map((text) => this.scope.trace.spend(start + text)),
      );
      if (open.length > BRACE_LIMIT) throw new PastLimit("it expands to too many words");
    };
    const addApart = (texts: string[]): void => {
      for (const [at, text] of texts.entries()) {
        if (at > 0) finished.push(...open.splice(0));
        if (text !== "") add([text]);
      }
    };

    for (const part of word.parts) {
      if (part.type === "BraceExpansion")
        add(expandBraces(part.parts ? `{${this.quoted(part.parts)}}` : part.text.replace(/["']/g, "")));
      else if (part.type === "DoubleQuoted") {
        if (part.parts.length === 0) add([""]);
        for (const inner of part.parts) {
          const values = this.valuesOf(inner);
          if (values.length === 1) add(values);
          else addApart(values);
        }
      } else if (split && part.type.endsWith("Expansion"))
        addApart(
          this.valuesOf(part)
            .join(" ")
            .split(/[ \t\n]+/),
        );
      else add([this.valuesOf(part).join(" ")]);
    }
    return finished.concat(open).map((field) => this.withHome(word, field));
  }

  /** Follows the substitutions inside a node whose own value does not matter. */
  visit(node: SyntaxNode): void {
    this.scope.trace.counts ||= node.type.startsWith("Arithmetic");
    if (node.type === "Script") this.runScript(node, this.scope.child());
    else forEachChild(node, (child) => this.visit(child));
  }

  private draw(name: string): void {
    const { variables, trace } = this.scope;
    if (!/^[A-Za-z_\0]/.test(name)) return;
    const sources = variables.has(name) ? (trace.assignedFrom.get(name) ?? []) : name;
    // A value that is doubled again and again has no more sources than before.
    this.drawn = [...new Set(this.drawn.concat(sources))];
  }

  private withHome(word: Word, field: string): string {
    if (!word.text.startsWith("~") || !field.startsWith("~")) return field;
    const [user = "", ...rest] = field.slice(1).split("/");
    const home =
      user === ""
        ? this.scope.lookUp("HOME")[0]
        : user === "+"
          ? this.scope.cwd
          : user === "root"
            ? "/root"
            : `/home/${user}`;
    return [home, ...rest].join("/");
  }

  private valuesOf(part: WordPart): string[] {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
      case "Glob":
        return [part.value];
      case "DoubleQuoted":
      case "LocaleString":
        return [this.quoted(part.parts)];
      case "SimpleExpansion": {
        const values = this.scope.lookUp(part.text.slice(1));
        this.draw(part.text.slice(1));
        return part.text === "$@" || part.text === "$*" ? values : values.slice(0, 1);
      }
      case "ParameterExpansion":
        return this.parameter(part);
      case "CommandExpansion": {
        const output = part.script && this.runScript(part.script, this.scope.child({ captured: true }));
        this.drawn = this.drawn.concat(output?.from ?? []);
        return [output ? output.text.trimEnd() : UNKNOWN];
      }
      case "ProcessSubstitution": {
        const { staged } = this.scope.trace;
        const output = part.script && this.runScript(part.script, this.scope.child());
        const path = `/dev/fd/${63 + staged.size}`;
        if (output) staged.set(path, output);
        return [path];
      }
      case "ExtendedGlob":
        return ["*"];
      default:
        this.visit(part);
        return [part.type === "BraceExpansion" ? part.text : UNKNOWN];
    }
  }

  private parameter(part: ParameterExpansionPart): string[] {
    const { parameter, prefix, index, operation } = part;
    const all = this.scope.lookUp(parameter);
    const isWhole = parameter === "@" || index?.text === "@" || index?.text === "*";
    const values = isWhole ? all : [all[Number(index?.text ?? 0)] ?? UNKNOWN];
    if (givesValue(part)) this.draw(prefix ? (all[0] ?? "") : parameter);
    if (!prefix && !operation) return values;
    if (operation?.type === "Default") {
      const operand = this.text(operation.operand);
      if (operation.operator.endsWith("+")) return [operand];
      const isUnset = values[0] === "" || (values[0] === UNKNOWN && !this.scope.variables.has(parameter));
      return isUnset && !operation.operator.endsWith("?") ? [operand] : values;
    }
    if (operation?.type === "Remove") {
      const pattern = this.text(operation.operand);
      return values.map((value) => trimmed(value, operation.operator, pattern));
    }
    if (operation?.type === "Replace") {
      const [pattern, replacement] = [this.text(operation.pattern), this.text(operation.replacement)];
      const isPattern = /[[?*]/.test(pattern);
      // Of a glob, which stands for many names, there is no telling what a pattern leaves.
      return values.map((value) =>
        isPattern && nameOf(value).includes("*")
          ? value.replace(/\*(?=[^/]*$)/, UNKNOWN)
          : value.replace(pattern, () => replacement),
      );
    }
    this.visit(part);
    return [UNKNOWN];
  }
}
