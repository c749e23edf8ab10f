// Reads an inline script for the files it touches. It follows strings through names, joins and calls, and passes
// over all other syntax, so one reader serves every language.
import { Call } from "../call.ts";
import { NOTHING, PastLimit, UNKNOWN } from "../effects.ts";
import { Trace } from "../scope.ts";
import { isAmong } from "../table.ts";
import { ANYTHING, combined, type Invocation, joinPaths, libraryFunction, type Value } from "./library.ts";
import { type Language, type Token, tokensOf } from "./tokens.ts";

const NESTING_LIMIT = 200;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const KEYWORDS = "const let var my our await new return with if elif in of or and not print die do";

const INTERPOLATIONS: Partial<Record<`${Language} ${string}`, RegExp>> = {
  "js `": /\$\{([^{}]*)\}/,
  'ruby "': /#\{([^{}]*)\}/,
  'perl "': /(\$ENV\{\w+\}|\$\w+)/,
  'php "': /(\$\w+)/,
};

const isDefinition = ({ kind, text }: Token): boolean => kind === "name" && (text === "def" || text === "function");

class Reader {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly call: Call,
    private readonly language: Language,
    private readonly tokens: Token[],
    private readonly names: Map<string, Value>,
    /** The arguments of every call to each of the script's own functions. */
    private readonly given: Map<string, Value[]>,
  ) {}

  /** Reads up to the closing symbol. Returns the values that stood between commas, and the named ones. */
  sequence(closing?: string): Pick<Invocation, "args" | "named"> {
    if (++this.depth > NESTING_LIMIT) throw new PastLimit("a script in it is nested too deeply");
    const args: Value[] = [];
    const named = new Map<string, Value>();
    let isFresh = true;
    while (this.at < this.tokens.length && !this.take(closing)) {
      const { kind, text } = this.peek();
      if (kind === "name" && (this.isSymbol("=", 1) || (closing === "}" && this.isSymbol(":", 1)))) {
        this.at += 2;
        const value = this.expression();
        // Python's keyword arguments are no variables.
        if (closing !== ")" || this.language !== "python") this.names.set(text, value);
        named.set(text, value);
      } else if (kind === "name" && (text === "for" || text === "foreach")) this.loopHead();
      else if (kind === "name" && isDefinition(this.peek()) && this.isSymbol("(", 2)) this.bindParameters();
      else if (kind === "name" && isAmong(text, "const let var") && this.isSymbol("[", 1)) this.bindElements();
      else if (kind === "symbol" && !CLOSERS[text]) {
        isFresh ||= text === ",";
        this.at++;
        if (closing === "\n" && text === ";") break;
      } else if (kind === "name" && isAmong(text, KEYWORDS)) this.at++;
      else {
        const value = this.expression(named);
        if (this.peek().text === "as" && this.peek(1).kind === "name") this.names.set(this.peek(1).text, value);
        if (isFresh) args.push(value);
        isFresh = false;
      }
    }
    this.depth--;
    return { args, named };
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.at + ahead] ?? { kind: "symbol", text: "" };
  }

  private isSymbol(text: string | undefined, ahead = 0): boolean {
    return this.peek(ahead).kind === "symbol" && this.peek(ahead).text === text;
  }

  private take(symbol: string | undefined): boolean {
    const isNext = this.isSymbol(symbol);
    if (isNext) this.at++;
    return isNext;
  }

  private bindParameters(): void {
    const args = this.given.get(this.peek(1).text) ?? [];
    this.at += 2;
    for (let index = 0; this.take(index === 0 ? "(" : ","); index++) {
      this.names.set(this.peek().text, args[index] ?? ANYTHING);
      while (this.at < this.tokens.length && !this.isSymbol(",") && !this.isSymbol(")")) this.at++;
    }
  }

  /** `const [a, b] = …` */
  private bindElements(): void {
    const names: string[] = [];
    for (this.at += 2; this.peek().kind === "name"; this.take(",")) names.push(this.tokens[this.at++]?.text ?? "");
    const values = this.take("]") && this.take("=") ? this.expression() : [];
    for (const [at, name] of names.entries()) this.names.set(name, [values[at] ?? UNKNOWN]);
  }

  private noteCall(name: string, args: Value[]): void {
    const before = this.given.get(name) ?? [];
    this.given.set(
      name,
      args.map((arg, at) => [...new Set([...(before[at] ?? []), ...arg])].slice(0, 32)),
    );
  }

  /** `for x in …`, `for (const x of …)` and `for my $x (…)` all give x the list's elements. */
  private loopHead(): void {
    this.at++;
    while (this.isSymbol("(") || isAmong(this.peek().text, "const let var my")) this.at++;
    const { text: name } = this.peek();
    const joiner = this.peek(1).text;
    if (joiner !== "in" && joiner !== "of" && joiner !== "(") return;
    this.at += joiner === "(" ? 1 : 2;
    this.names.set(name, this.expression());
  }

  private expression(options?: Map<string, Value>): Value {
    let value = this.chain(options);
    const concatenation = this.language === "perl" || this.language === "php" ? "." : "+";
    for (;;) {
      if (this.take(concatenation)) value = combined(value, this.chain(), (a, b) => this.call.scope.trace.spend(a + b));
      else if (this.language === "python" && this.take("/"))
        value = combined(value, this.chain(), (a, b) => this.call.scope.trace.spend(joinPaths(a, b)));
      else return value;
    }
  }

  private text({ text, quote = "" }: Token): Value {
    const pattern = quote.includes("f") ? /\{([^{}]*)\}/ : INTERPOLATIONS[`${this.language} ${quote}`];
    const value = (pattern ? text.split(pattern) : [text])
      .map((piece, at) =>
        at % 2
          ? new Reader(this.call, this.language, tokensOf(piece, this.language), this.names, this.given).expression()
          : [piece],
      )
      .reduce((left, right) => combined(left, right, (a, b) => this.call.scope.trace.spend(a + b)));
    const isCommand = quote === "`" && (this.language !== "js" || this.tokens[this.at - 2]?.text === "$");
    if (isCommand) this.call.shell(value[0] ?? "", undefined, NOTHING);
    return value;
  }

  /** A value, and the members, calls and subscripts that follow it. An options object's keys go into `options`. */
  private chain(options?: Map<string, Value>): Value {
    while (this.peek().kind === "name" && isAmong(this.peek().text, "await new")) this.at++;
    const token = this.peek();
    const closing = token.kind === "symbol" ? CLOSERS[token.text] : undefined;
    if (token.kind === "symbol" && !closing) return ANYTHING;
    this.at++;
    let [owner, name] = ["", token.kind === "name" ? token.text : ""];
    let receiver = ANYTHING;
    let value = token.kind === "string" ? this.text(token) : (this.names.get(name) ?? ANYTHING);
    if (closing) {
      const { args, named } = this.sequence(closing);
      for (const [key, option] of closing === "}" ? named : []) options?.set(key, option);
      value = closing === "}" || args.length === 0 ? ANYTHING : args.flat().slice(0, 64);
    }

    for (;;) {
      const isMember =
        this.isSymbol("::") ||
        this.isSymbol("->") ||
        (this.isSymbol(".") && this.language !== "perl" && this.language !== "php");
      if (isMember && this.peek(1).kind === "name") {
        [owner, name, receiver] = [name, this.peek(1).text, value];
        this.at += 2;
        value = this.member(owner, name, receiver);
      } else if (this.take("(") || this.isBareCall(name)) {
        const given = this.sequence(this.tokens[this.at - 1]?.text === "(" ? ")" : "\n");
        if (owner === "") this.noteCall(name, given.args);
        value = libraryFunction(name)?.({ call: this.call, owner, receiver, ...given }) ?? ANYTHING;
        // So that `require("fs").rm` has the owner that `fs.rm` has.
        name =
          name === "require" || name === "__import__" ? (given.args[0]?.[0]?.replace(/^node:|\/.*/g, "") ?? "") : "";
      } else if (this.take("[") || (name === "$ENV" && this.take("{"))) {
        const key = this.peek().text;
        this.sequence(name === "$ENV" ? "}" : "]");
        value = this.subscript(name, key, value);
      } else return value;
    }
  }

  /** Perl and Ruby call without parentheses. */
  private isBareCall(name: string): boolean {
    if (this.language !== "perl" && this.language !== "ruby") return false;
    const { kind, text } = this.peek();
    const startsArgument = kind === "string" || (kind === "name" && (text === "my" || !isAmong(text, KEYWORDS)));
    return startsArgument && libraryFunction(name) !== undefined;
  }

  private member(owner: string, name: string, receiver: Value): Value {
    if (owner === "env") return this.call.scope.lookUp(name);
    if (name === "home") return this.call.scope.lookUp("HOME");
    if (name === "parent") return receiver.map((path) => `${path}/..`);
    return name === "name" || name === "path"
      ? receiver
      : name === "argv"
        ? (this.names.get("ARGV") ?? ANYTHING)
        : ANYTHING;
  }

  private subscript(name: string, key: string, value: Value): Value {
    if (isAmong(name, "environ env ENV $ENV")) return this.call.scope.lookUp(key);
    if (!isAmong(name, "argv ARGV $ARGV $argv")) return value;
    const args = this.names.get("ARGV") ?? [];
    // Python's list starts with the script, and Node's with one or two entries of its own.
    const index = Number(key) - (name.includes("argv") ? 1 : 0);
    return this.isSliceEnd() ? args : [args[index] ?? args[index - 1] ?? UNKNOWN];
  }

  private isSliceEnd(): boolean {
    return this.tokens[this.at - 2]?.text === ":";
  }
}

export function followCode(
  { program, args, scope, input, machine }: Call,
  language: Language,
  code: string,
  argv: string[],
): void {
  const tokens = tokensOf(scope.trace.spend(code), language);
  const given = new Map<string, Value[]>();
  const readInto = (trace: Trace): void => {
    const call = new Call(program, args, scope.child({ trace, depth: scope.depth + 1 }), input, machine);
    const names = new Map(argv.length > 0 ? ["ARGV", "@ARGV"].map((name) => [name, argv]) : []);
    new Reader(call, language, tokens, names, given).sequence();
  };
  // A function is defined before it is called, so a first reading learns its arguments, and its effects are dropped.
  if (scope.depth < 3 && tokens.some(isDefinition)) readInto(new Trace(scope.trace.surroundings));
  readInto(scope.trace);
}
