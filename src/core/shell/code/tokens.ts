export type Language = "python" | "js" | "perl" | "ruby" | "php";

export interface Token {
  kind: "name" | "string" | "symbol";
  text: string;
  /** For a string: its opening quote, with any prefix such as Python's `f`. */
  quote?: string;
}

const NAME = /[A-Za-z_$@][\w$]*|\d+/y;
const SYMBOL = /==|=>|->|::|!=|<=|>=|\+=|&&|\|\||[\s\S]/y;
const REGEX_LITERAL = /\/(?:\\.|[^/\\\n]){1,500}\//y;
const SUBSTITUTION = /(?:s|tr|y)([/|#!])(?:\\.|(?!\1)[^\\\n]){0,500}\1(?:\\.|(?!\1)[^\\\n]){0,500}\1/y;

function matchAt(pattern: RegExp, code: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(code)?.[0];
}

function endOf(code: string, from: number, closing: string): number {
  for (let at = from; at < code.length; at++) {
    if (code[at] === "\\") at++;
    else if (code.startsWith(closing, at)) return at;
  }
  return code.length;
}

/** Enough of each language's lexical rules to tell code from its strings and comments. */
export function tokensOf(code: string, language: Language): Token[] {
  const tokens: Token[] = [];
  const hasSlashComments = language === "js" || language === "php";
  for (let at = 0; at < code.length; ) {
    const char = code[at] as string;
    const last = tokens.at(-1);
    const expectsValue = !last || (last.kind === "symbol" && !")]}".includes(last.text)) || last.text === "if";
    const pattern =
      (char === "/" &&
        language !== "python" &&
        expectsValue &&
        code[at + 1] !== "*" &&
        matchAt(REGEX_LITERAL, code, at)) ||
      (language === "perl" && matchAt(SUBSTITUTION, code, at));

    if (char === " " || char === "\t" || char === "\r") at++;
    else if ((char === "#" && language !== "js") || (hasSlashComments && code.startsWith("//", at))) {
      at = code.includes("\n", at) ? code.indexOf("\n", at) : code.length;
    } else if (hasSlashComments && code.startsWith("/*", at)) at = endOf(code, at + 2, "*/") + 2;
    else if (pattern) {
      tokens.push({ kind: "string", text: "", quote: "/" });
      at += pattern.length;
    } else if (char === '"' || char === "'" || char === "`") {
      const closing = language === "python" && code.startsWith(char.repeat(3), at) ? char.repeat(3) : char;
      const isPrefixed =
        language === "python" && last?.kind === "name" && code[at - 1] !== " " && /^[rbfu]{1,2}$/i.test(last.text);
      const end = endOf(code, at + closing.length, closing);
      const text = code
        .slice(at + closing.length, end)
        .replace(/\\([\\"'`n])/g, (_, escaped) => (escaped === "n" ? "\n" : escaped));
      const quote = (isPrefixed ? tokens.pop()?.text.toLowerCase() : "") + char;
      tokens.push({ kind: "string", text, quote });
      at = end + closing.length;
    } else {
      const name = matchAt(NAME, code, at);
      const text = name ?? matchAt(SYMBOL, code, at) ?? char;
      tokens.push({ kind: name ? "name" : "symbol", text });
      at += text.length;
    }
  }
  return tokens;
}
