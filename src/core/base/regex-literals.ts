import { ALWAYS, type Literals } from "./literals.ts";

const MOST_CHOICES = 48;

const TOKEN =
  /\\(?:[pPu]\{[^}]*\}|k<[^>]*>|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|\d+|[\s\S])|\[(?:\\[\s\S]|[^\]\\])*\]|\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|(?:[?*+]|\{\d+,?\d*\})\??|[\s\S]/g;
const QUANTIFIER = /^(?:[?*+]|\{\d)/;
const OPTIONAL = /^(?:[?*]|\{0+[,}])/;
const LITERAL = /^(?:[ !"#%&',\-/0-9:;<=>@A-Z_`a-z~]|\\[ -/:-@[-`{-~])$/;

export function both(first: Literals, second: Literals): Literals {
  if (first.length * second.length > MOST_CHOICES) return first;
  return first.flatMap((left) => second.map((right) => [...left, ...right]));
}

/** The text that every match of a valid regular expression holds. */
export function literalsOf(source: string): Literals {
  const tokens = source.match(TOKEN) ?? [];
  let at = 0;

  function sequence(): Literals {
    let literals = ALWAYS;
    let run = "";
    const endRun = (): void => {
      if (run) literals = both(literals, [[run.toLowerCase()]]);
      run = "";
    };
    for (let token = tokens[at]; token !== undefined && token !== "|" && token !== ")"; token = tokens[at]) {
      at++;
      const inner = token.startsWith("(") ? alternatives() : undefined;
      if (inner) at++;
      const quantifier = QUANTIFIER.test(tokens[at] ?? "") ? (tokens[at++] as string) : "";
      const isNeeded = !OPTIONAL.test(quantifier);
      if (isNeeded && LITERAL.test(token)) run += token.at(-1);
      if (quantifier || !LITERAL.test(token)) endRun();
      if (inner && isNeeded && !/[=!]$/.test(token)) literals = both(literals, inner);
    }
    endRun();
    return literals;
  }

  function alternatives(): Literals {
    const choices = [...sequence()];
    while (tokens[at] === "|") {
      at++;
      choices.push(...sequence());
    }
    return choices.some((pieces) => pieces.length === 0) ? ALWAYS : choices;
  }

  return alternatives();
}

/** Without the pieces that are too short to rule much out, and with the longest first. */
export function selectiveLiterals(pattern: RegExp): Literals {
  const choices = literalsOf(pattern.source).map((pieces) =>
    pieces.sort((a, b) => b.length - a.length).filter((piece, at) => at === 0 || piece.length >= 3),
  );
  const distinct = [...new Map(choices.map((pieces) => [pieces.join("\0"), pieces])).values()];
  // A choice that asks for all that another does, and more, adds nothing.
  return distinct.filter(
    (pieces) =>
      !distinct.some((other) => other.length < pieces.length && other.every((piece) => pieces.includes(piece))),
  );
}
